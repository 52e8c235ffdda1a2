// The authorization code flow with PKCE, as a public client.
import type { SignIn } from '../api/schema.gen.ts';
import type { Grant } from './credential.svelte.ts';

/** Where tokens are asked for, by whom, and for what. */
interface TokenSource {
  endpoint: string;
  client: string;
  resource?: string;
}

/** What has to outlast the visit to the issuer. */
interface Attempt extends TokenSource {
  state: string;
  verifier: string;
  route: string;
  issuer: string;
}

interface TokenAnswer {
  access_token?: string;
  refresh_token?: string;
  expires_in?: number;
  error?: string;
  error_description?: string;
}

const storageKey = 'browserflow.attempt.v1';
const redirect_uri = location.origin + location.pathname;

function base64url(bytes: Uint8Array): string {
  return btoa(String.fromCharCode(...bytes))
    .replaceAll('+', '-')
    .replaceAll('/', '_')
    .replaceAll('=', '');
}

const random = (): string => base64url(crypto.getRandomValues(new Uint8Array(32)));

export async function leaveForIssuer(issuer: SignIn): Promise<void> {
  const { authorization_endpoint, token_endpoint, client_id, audience } = issuer;
  if (!authorization_endpoint || !token_endpoint) throw new Error(`The server cannot reach ${issuer.issuer}.`);
  if (!isSecureContext) throw new Error('Single sign-on needs this page to be served over HTTPS.');
  // RFC 8707 takes only a URI.
  const resource = audience && URL.canParse(audience) ? audience : undefined;
  const attempt: Attempt = {
    state: random(),
    verifier: random(),
    route: location.hash,
    issuer: issuer.issuer,
    endpoint: token_endpoint,
    client: client_id,
    resource,
  };
  sessionStorage.setItem(storageKey, JSON.stringify(attempt));
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(attempt.verifier));
  const query = {
    response_type: 'code',
    client_id,
    redirect_uri,
    scope: ['openid', 'profile', ...(issuer.scopes ?? [])].join(' '),
    state: attempt.state,
    code_challenge: base64url(new Uint8Array(digest)),
    code_challenge_method: 'S256',
    ...(audience && { audience }),
    ...(resource && { resource }),
  };
  const target = new URL(authorization_endpoint);
  for (const [name, value] of Object.entries(query)) target.searchParams.set(name, value);
  location.assign(target);
}

export function isBackFromIssuer(): boolean {
  return new URLSearchParams(location.search).has('state');
}

/** Takes the issuer's answer out of the address, puts back the page that the person left, and redeems the code. */
export async function redeemAnswer(): Promise<Grant> {
  const answer = new URLSearchParams(location.search);
  const attempt = JSON.parse(sessionStorage.getItem(storageKey) ?? 'null') as Attempt | null;
  sessionStorage.removeItem(storageKey);
  history.replaceState(null, '', location.pathname + (attempt?.route ?? ''));
  if (attempt?.state !== answer.get('state')) throw new Error('That sign-in did not start in this tab. Try again.');
  if ((answer.get('iss') ?? attempt.issuer) !== attempt.issuer)
    throw new Error('That sign-in came from another issuer.');
  const code = answer.get('code');
  if (!code) throw refusal(Object.fromEntries(answer));
  const form = { grant_type: 'authorization_code', code, redirect_uri, code_verifier: attempt.verifier };
  return askForToken(attempt, form);
}

export function renew(renewal: NonNullable<Grant['renewal']>): Promise<Grant> {
  return askForToken(renewal, { grant_type: 'refresh_token', refresh_token: renewal.token });
}

async function askForToken({ endpoint, client, resource }: TokenSource, form: Record<string, string>): Promise<Grant> {
  const body = new URLSearchParams({ ...form, client_id: client, ...(resource && { resource }) });
  const response = await fetch(endpoint, { method: 'POST', body }).catch(() => {
    throw new Error(`The issuer did not answer. It must allow requests from ${location.origin}.`);
  });
  const answer = (await response.json().catch(() => ({ error: `HTTP ${response.status}` }))) as TokenAnswer;
  if (!answer.access_token) throw refusal(answer);
  const token = answer.refresh_token ?? form.refresh_token;
  // Renewing at three quarters of its life leaves room for clocks that disagree.
  const at = Date.now() + (answer.expires_in ?? 300) * 750;
  return { token: answer.access_token, renewal: token ? { token, endpoint, client, resource, at } : undefined };
}

function refusal(answer: TokenAnswer): Error {
  return new Error(`The issuer refused the sign-in: ${answer.error_description ?? answer.error}`);
}
