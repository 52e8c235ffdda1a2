import createClient from 'openapi-fetch';
import { untrack } from 'svelte';
import type { Failure, paths } from '../api/schema.gen.ts';
import { credential } from './credential.svelte.ts';
import { renew } from './oidc.ts';

/** The server's root, with its route prefix and no slash at the end. */
export const root = new URL('.', location.href).href.slice(0, -1);

/** A call that the server refused, or that did not reach it. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 0,
  ) {
    super(message);
  }
}

let renewing: Promise<void> | undefined;

async function currentToken(): Promise<string | undefined> {
  const renewal = credential.grant?.renewal;
  if (renewal && Date.now() > renewal.at) {
    // A refresh token may work only once, so calls share one renewal. If it fails, the server judges the old token.
    renewing ??= renew(renewal)
      .then((grant) => {
        if (credential.grant?.renewal === renewal) credential.keep(grant);
      })
      .catch(() => {})
      .finally(() => (renewing = undefined));
    await renewing;
  }
  return credential.grant?.token;
}

async function send(request: Request): Promise<Response> {
  const token = await untrack(currentToken);
  if (token) request.headers.set('Authorization', `Bearer ${token}`);
  const response = await fetch(request).catch(() => {
    throw new Refusal('The server did not answer.');
  });
  if (response.ok) return response;
  // A proxy's error is no Failure.
  const failure = (await response.json().catch(() => ({}))) as Partial<Failure>;
  const message = failure.error ?? `The server answered ${response.status}.`;
  if (response.status === 401 && token === credential.grant?.token)
    credential.forget('That token is wrong, or the sign-in has expired.');
  throw new Refusal(message, response.status);
}

/** The generated client. A failed call throws a Refusal. */
export const api = createClient<paths>({ baseUrl: root, fetch: send });

/** A call's result. */
export async function data<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}
