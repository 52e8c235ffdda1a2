/** What proves who the person is: the server's token, or an issuer's access token. */
export interface Grant {
  token: string;
  /** How to get the next access token, and when (ms since 1970). */
  renewal?: { token: string; endpoint: string; client: string; resource?: string; at: number };
}

// Session storage is this tab's alone, and ends with it. The path keeps servers behind one proxy apart.
const storageKey = `browserflow.grant.v1:${location.pathname}`;

class Credential {
  grant = $state.raw(JSON.parse(sessionStorage.getItem(storageKey) ?? 'null') as Grant | null);
  /** Why the person has to sign in, if something went wrong. */
  problem = $state('');
  /** Counts sign-ins, so that nothing read for one person is shown to the next. */
  signIns = $state(0);

  /** Takes a token as it was typed or pasted. */
  signIn(text: string): void {
    const token = text.trim();
    if (!/^[ -~]+$/.test(token)) return this.forget('That is not a token. Copy it again.');
    this.keep({ token });
    this.signIns++;
  }

  keep(grant: Grant): void {
    sessionStorage.setItem(storageKey, JSON.stringify(grant));
    this.grant = grant;
    this.problem = '';
  }

  forget(problem = ''): void {
    sessionStorage.removeItem(storageKey);
    this.grant = null;
    this.problem = problem;
  }
}

export const credential = new Credential();
