import { SvelteMap } from 'svelte/reactivity';

/** Unsaved YAML by workspace and flow, so that looking at another tab loses nothing. */
export const drafts = new SvelteMap<string, string>();

export const draftKey = (workspace: string, flow: string): string => `${workspace}/${flow}`;

addEventListener('beforeunload', (event) => drafts.size && event.preventDefault());
