// An issuer on loopback. internal/testbed/oidc.go starts it and describes it.
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const { port, keyFile, audience, clientID, people } = JSON.parse(process.argv[2]);

if (!existsSync(keyFile)) {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(keyFile, JSON.stringify({ ...privateKey.export({ format: 'jwk' }), kid: randomUUID() }));
}

const resourceServer = (name) => ({ audience: name, scope: 'browserflow', accessTokenFormat: 'jwt' });

const provider = new Provider(`http://127.0.0.1:${port}`, {
  jwks: { keys: [JSON.parse(readFileSync(keyFile, 'utf8'))] },
  cookies: { keys: [randomUUID()] },
  clients: [
    {
      client_id: clientID,
      token_endpoint_auth_method: 'none',
      grant_types: ['authorization_code', 'refresh_token'],
      redirect_uris: ['http://127.0.0.1/'],
    },
  ],
  clientBasedCORS: () => true,
  issueRefreshToken: () => true,
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  extraTokenClaims: (_, { accountId }) => ({ preferred_username: accountId, roles: people?.[accountId] ?? [] }),
  claims: { openid: ['sub'], profile: [], email: [] },
  features: {
    devInteractions: { enabled: false },
    resourceIndicators: {
      defaultResource: () => 'urn:browserflow',
      useGrantedResource: () => true,
      getResourceServerInfo: () => resourceServer(audience),
    },
  },
});

// The server under test has a new port each time.
provider.Client.prototype.redirectUriAllowed = (uri) => ['127.0.0.1', 'localhost'].includes(new URL(uri).hostname);

async function signIn(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === 'GET') {
    response.setHeader('content-type', 'text/html');
    response.end(
      '<title>Issuer</title><form method=post><label>Login <input name=login></label><button>Sign in</button></form>',
    );
    return;
  }
  const accountId = new URLSearchParams(await text(request)).get('login');
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(params.resource, 'browserflow');
  await provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

async function issue(query, response) {
  const token = new provider.AccessToken({
    accountId: query.get('subject'),
    client: await provider.Client.find(clientID),
    expiresIn: Number(query.get('seconds')),
    resourceServer: new provider.ResourceServer('urn:browserflow', resourceServer(query.get('audience'))),
  });
  response.end(await token.save());
}

const standard = provider.callback();
createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, provider.issuer);
  const fail = (error) => response.writeHead(500).end(error.stack);
  if (pathname.startsWith('/interaction/')) signIn(request, response).catch(fail);
  else if (pathname === '/issue') issue(searchParams, response).catch(fail);
  else standard(request, response);
}).listen(port, '127.0.0.1', () => console.log('issuer ready'));
