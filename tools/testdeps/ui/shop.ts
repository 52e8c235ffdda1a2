// A small site, and a workspace that has used it and so holds some of everything.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { after } from 'node:test';
import { call, markup } from './harness.ts';

/** Serves on loopback until the suite ends, and returns the origin. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener).listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  after(() => server.closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const html = await readFile(new URL('shop.html', import.meta.url));

export const shop = await serve((request, response) => {
  const { pathname } = new URL(request.url!, 'http://shop.test');
  const json = { 'Content-Type': 'application/json' };
  if (pathname === '/api/stock') response.writeHead(500, json).end(JSON.stringify({ error: `No stock ${markup}` }));
  else if (pathname.startsWith('/api/')) response.writeHead(200, json).end('{"ok":true}');
  else if (pathname === '/prices.csv')
    response.writeHead(200, { 'Content-Type': 'text/csv' }).end(`teapot,${markup}\n`);
  else response.writeHead(200, { 'Content-Type': 'text/html', 'Set-Cookie': 'basket=3' }).end(html);
});

export function click(workspace: string, text: string): Promise<any> {
  return call(workspace, 'POST /browser/interact/click', { selector: { text } });
}

export function runScript(workspace: string, script: string, ...args: unknown[]): Promise<any> {
  return call(workspace, 'POST /browser/script', { script, args });
}

export async function stock(workspace: string, whileRecording?: () => Promise<void>): Promise<void> {
  await call(workspace, 'POST /browser', { url: shop, record: true });
  await call(workspace, 'POST /browser/outline', {});
  await whileRecording?.();
  await call(workspace, 'DELETE /browser');

  await call(workspace, 'POST /browser', { url: shop, capture: true, record: false });
  await call(workspace, 'POST /browser/screenshot', { filename: 'shop.png' });
  await runScript(
    workspace,
    `document.title = args[0];
     console.warn('Careful ' + args[0]);
     localStorage.setItem(args[0], 'kept');
     location.hash = args[0];
     document.querySelector('[download]').download = args[0] + '.csv'`,
    markup,
  );
  await click(workspace, 'Add to basket');
  await click(workspace, 'Check stock');
  await click(workspace, 'Price list');
  await call(workspace, 'POST /browser/print', { format: 'html', filename: 'shop.html' });
  await call(workspace, 'POST /browser/save-site-data');
  await call(workspace, 'PUT /flows/engrave', {
    description: `Engrave a teapot ${markup}`,
    parameters: {
      type: 'object',
      required: ['name', 'font'],
      properties: { name: { type: 'string' }, font: { type: 'string', enum: ['serif', 'script'], default: 'serif' } },
    },
    steps: [
      { tool: 'write', return: true, args: { selector: { role: 'textbox', name: 'Engraving' }, text: '${name}' } },
      { tool: 'assert', args: { selector: { css: 'h1' }, text: 'teapot' } },
    ],
  });
}
