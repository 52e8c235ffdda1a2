// The manual's first task, on a client that the test generates beside a copy of this file.
import { client } from './generated/client.gen.js';
import { assert, endBrowser, extract, fillForm, navigate } from './generated/sdk.gen.js';

const server = process.env.SERVER!;
const token = process.env.TOKEN!;
client.setConfig({ baseUrl: server, auth: token, headers: { 'X-Workspace': 'first' }, throwOnError: true });

await navigate({ body: { url: `${server}/` } });
await fillForm({
  body: {
    fields: [{ selector: { css: 'input[type=password]' }, text: token }],
    click: { role: 'button', name: 'Sign in' },
  },
});
await assert({ body: { selector: { role: 'heading', name: 'Workspaces' } } });
const { data } = await extract({ body: { selector: { role: 'main' }, format: 'markdown' } });
await endBrowser();
console.log(data?.text);
