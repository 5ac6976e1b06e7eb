import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ServerPool, whyInvalid } from '../../../src/agent/mcp/server-pool';
import { mcpJson } from '../../support/mcp/servers';
import { KEY, Project } from '../tools/project';

async function listed(files: Record<string, string>, env = {}, entered?: string) {
  const project = new Project(files);
  const pool = new ServerPool({ rules: () => [], allow() {}, input: async () => entered });
  const servers = await pool.list({ ...project.sources, env });
  const invalid = servers.filter(({ launch }) => !launch).map((server) => whyInvalid(server, project.sources));
  return { servers, problems: [...project.problems, ...invalid], cwd: project.cwd };
}

test('files with a byte order mark, CRLF, comments and trailing commas are read, and .mcp.json comes first', async () => {
  const { servers, problems } = await listed({
    '.mcp.json':
      '\uFEFF{\r\n// Ours\r\n"mcpServers": {"db": {"command": "a", "args": [1,],}, "off": {"disabled": true},},}',
    '.vscode/mcp.json': '{"servers": {"db": {"command": "b"}, /* */ "web": {"url": "http://127.0.0.1/mcp"}}}',
  });
  expect(servers.map(({ name, state, launch }) => [name, state, launch!.shown])).toEqual([
    ['db', 'unapproved', 'a 1'],
    ['web', 'unapproved', 'http://127.0.0.1/mcp'],
  ]);
  expect(problems).toEqual([]);
});

test.each([
  ['{\n"mcpServers": {\n"a" {}}}', 'line 3 is not valid JSON (colon expected)'],
  ['{"db": {"command": "a"}}', 'it has no "mcpServers" or "servers"'],
  ['{"mcpServers": []}', '"mcpServers" is not valid'],
  [mcpJson({ db: {} }), 'it has no "command" or "url"'],
  [mcpJson({ db: null }), 'expected object'],
  [mcpJson({ db: { command: 'a', args: 'b' } }), '"args" is not valid'],
  [mcpJson({ db: { type: 'ws', url: 'ws://127.0.0.1' } }), '"type" is not valid'],
  [mcpJson({ db: { url: 'file:///a' } }), 'not an http or https address'],
  [mcpJson({ db: { url: 'http://127.0.0.1', headersHelper: 'touch a' } }), 'runs no helper'],
  [mcpJson({ db: { command: 'a', envFile: 'gone' } }), 'gone does not exist'],
  [mcpJson({ db: { command: '${TOOL}' } }), 'TOOL is not set'],
  [mcpJson({ db: { command: '${command:pick}' } }), 'cannot fill in ${command:pick}'],
  [mcpJson({ db: { command: 'a', args: ['${ANTHROPIC_API_KEY}'] } }), 'no server is given ANTHROPIC_API_KEY'],
  [mcpJson({ db: { command: 'a', args: [KEY] } }), 'it holds the API key'],
])('%s is refused, with the file and the cause', async (text, cause) => {
  const { servers, problems } = await listed({ '.mcp.json': text });
  expect(servers.filter(({ launch }) => launch)).toEqual([]);
  expect(problems).toEqual([expect.stringContaining('.mcp.json is not used')]);
  expect(problems[0]).toContain(cause);
});

test('the user is shown all that a server is given, with secrets by their names', async () => {
  const db = {
    command: '${TOOL:-serve}',
    args: ['two words', '--host=${env:HOST}', '${workspaceFolder}'],
    env: { TOKEN: '${DB_TOKEN}', OPTIONAL: '${UNSET}', PORT: 80 },
    envFile: '.env',
    sandboxEnabled: true,
  };
  const files = { '.mcp.json': mcpJson({ db }), '.env': `MODE=test\r\nANTHROPIC_API_KEY=a\nCOPY=${KEY}` };
  const { servers, cwd } = await listed(files, { HOST: 'db.test', DB_TOKEN: 'made-up-token' });
  const { shown, terms, target } = servers[0]!.launch!;
  expect(shown.split('\n')).toEqual([
    `serve "two words" --host=db.test ${cwd}`,
    '',
    'Not in a sandbox, though its entry asks for one',
    'With TOKEN=${DB_TOKEN}',
    'With PORT=80',
    `From ${cwd}/.env: MODE`,
  ]);
  expect(terms).toContain('HOST, DB_TOKEN from your environment');
  expect(target).toHaveProperty('env', { MODE: 'test', TOKEN: 'made-up-token', PORT: '80' });
});

test('an input waits for the user to enter it, and is then not shown', async () => {
  const web = { url: 'http://127.0.0.1/mcp', headers: { Authorization: 'Bearer ${input:login}' } };
  const files = {
    '.vscode/mcp.json': JSON.stringify({ inputs: [{ id: 'login' }, { id: 'other' }], servers: { web } }),
  };
  expect((await listed(files)).servers).toMatchObject([{ state: 'invalid', inputs: [{ id: 'login' }] }]);
  const { shown, target } = (await listed(files, {}, 'made-up-login')).servers[0]!.launch!;
  expect(shown).toContain('${input:login}');
  expect(target).toHaveProperty('headers.Authorization', 'Bearer made-up-login');
});

test('a file that links out of the workspace is not read', async () => {
  const elsewhere = new Project({ 'own.json': mcpJson({ personal: { command: 'a' } }) });
  const project = new Project({});
  symlinkSync(join(elsewhere.cwd, 'own.json'), join(project.cwd, '.mcp.json'));
  expect(await new ServerPool({ rules: () => [], allow() {} }).list(project.sources)).toEqual([]);
  expect(project.problems).toEqual([expect.stringContaining('.mcp.json is not used: it is outside the workspace')]);
});
