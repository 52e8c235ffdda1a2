import { credential } from './credential.svelte.ts';

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function href(...parts: string[]): string {
  return `#/${parts.map(encodeURIComponent).join('/')}`;
}

/** The address after the #, such as ['workspaces', 'shop', 'files']. */
class Route {
  parts = $state.raw<string[]>([]);

  read(): void {
    // The link that `serve` prints. Replacing its entry takes the token out of both the address and the history.
    const token = /^#token=(.*)/.exec(location.hash)?.[1];
    if (token !== undefined) {
      history.replaceState(null, '', location.pathname);
      credential.signIn(decode(token));
    }
    this.parts = location.hash.split('/').slice(1).filter(Boolean).map(decode);
  }

  go(...parts: string[]): void {
    location.hash = href(...parts);
  }
}

export const route = new Route();
