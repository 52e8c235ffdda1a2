import { SvelteMap } from 'svelte/reactivity';

export interface Draft {
  yaml: string;
  /** The revision of the stored flow that was edited. */
  replaces: string | undefined;
}

/** Unsaved YAML by workspace and flow, so that looking at another tab loses nothing. */
export const drafts = new SvelteMap<string, Draft>();

export const draftKey = (workspace: string, flow: string): string => `${workspace}/${flow}`;

addEventListener('beforeunload', (event) => drafts.size && event.preventDefault());
