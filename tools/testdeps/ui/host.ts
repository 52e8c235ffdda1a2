// The page side of an MCP host, on ext-apps' own bridge. show.test.ts holds its MCP client.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

declare const callTool: (params: object) => ReturnType<NonNullable<AppBridge['oncalltool']>>;
declare const tell: (what: string) => Promise<void>;

const dark = matchMedia('(prefers-color-scheme: dark)');
const theme = (): 'dark' | 'light' => (dark.matches ? 'dark' : 'light');
let previous: AppBridge | undefined;

/** Calls show as a model would, and draws the result in a new sandbox. */
async function show(uri: string): Promise<void> {
  await previous?.close();
  const frame = Object.assign(document.createElement('iframe'), { title: 'App', sandbox: 'allow-scripts' });
  frame.style.cssText = 'width: 100%; max-width: 760px; border: 0';
  document.body.replaceChildren(frame);

  const capabilities = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} } };
  const bridge = new AppBridge(null, { name: 'host', version: '1' }, capabilities, { hostContext: { theme: theme() } });
  previous = bridge;
  dark.onchange = () => bridge.setHostContext({ theme: theme() });
  bridge.oncalltool = (params) => callTool(params);
  bridge.onopenlink = ({ url }) => tell(url).then(() => ({}));
  bridge.onupdatemodelcontext = ({ content }) => tell(JSON.stringify(content)).then(() => ({}));
  bridge.addEventListener('sizechange', ({ height }) => (frame.style.height = `${height}px`));
  const initialized = new Promise((resolve) => bridge.addEventListener('initialized', resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow!, frame.contentWindow!));
  frame.src = '/app';
  await initialized;
  await bridge.sendToolInput({ arguments: { uri } });
  await bridge.sendToolResult(await callTool({ name: 'show', arguments: { uri } }));
}

Object.assign(window, { show });
