// An MCP server over stdio that misbehaves on request. It shares no code with the client.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [mode] = process.argv.slice(2);
appendFileSync('started', `${process.pid}\n`);
console.log('Listening, as a log line on the wrong stream.');
if (mode === 'crash') {
  console.error('Cannot open the database.');
  process.exit(3);
}
if (mode === 'stubborn') {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1_000);
}

const said = (text) => ({ content: [{ type: 'text', text }] });
const tools = {
  echo: ({ text }) => said(text),
  env: () => said(JSON.stringify(process.env)),
  long: () => said(Array.from({ length: 9_000 }, (_, line) => `row ${line} of the report`).join('\n')),
  picture: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'bm90IGFuIGltYWdl' }] }),
  illustrated: ({ data }) => ({ content: [...tools.long().content, { type: 'image', mimeType: 'image/png', data }] }),
  structured: () => ({ structuredContent: { rows: 3 } }),
  refuse: () => ({ content: [], isError: true }),
  create_issue: () => said('https://tracker.test/7'),
  hang: () => undefined,
  die: () => process.exit(1),
  change() {
    delete tools.echo;
    tools.fresh = () => said('Fresh.');
    return said('Changed.');
  },
};
const methods = {
  initialize: ({ protocolVersion }) =>
    mode === 'silent'
      ? undefined
      : { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'odd', version: '1' } },
  'tools/list': ({ cursor } = {}) =>
    cursor
      ? { tools: [{ name: 'bad name!', inputSchema: { anyOf: [{ type: 'string' }] } }, { title: 'Nameless' }] }
      : { tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })), nextCursor: 'odd' },
  'tools/call': ({ name, arguments: input }) => tools[name](input),
};
createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = methods[method]?.(params);
  if (result) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
});
