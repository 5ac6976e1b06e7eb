import { createHash, generateKeyPairSync } from 'node:crypto';
import { lintSource } from '@secretlint/core';
import { creator } from '@secretlint/secretlint-rule-preset-recommend';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Hider } from '../../../src/agent/tools/secrets/hiding';
import { BoundedText } from '../../../src/agent/tools/tool-output';
import { readProjectRules } from '../../../src/agent/rules/project-rules';
import { applyRevert, planRevert } from '../../../src/agent/tools/revert/revert';
import { findRipgrep } from '../../../src/agent/tools/search/ripgrep';
import { diskFiles } from '../../../src/agent/tools/files/text-files';
import { answer, call, Harness } from '../../support/harness';
import { KEY, Project } from './project';

const HIDDEN = '[redacted secret]';
const hider = await Hider.load([KEY]);

/** Made up, and put together here so that no scanner takes this file for a leak. */
const noise = (length: number, seed = '') =>
  createHash('shake256', { outputLength: length * 2 })
    .update(`${length}${seed}`)
    .digest('base64')
    .replace(/\W/g, '')
    .slice(0, length);
const TOKEN = `ghp_${noise(36)}`;
const PEM = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
}) as string;
const BODY = PEM.split('\n').slice(1, -2);
const leaked = (text: string) =>
  BODY.filter((line) => text.includes(line.slice(0, 12)) || text.includes(line.slice(-12)));

const SECRETLINT_KINDS = [
  ['GitHub', '', TOKEN, ''],
  ['GitHub, fine-grained', '', `github_pat_${noise(82)}`, ''],
  ['AWS', 'aws_secret_access_key = ', noise(40), ''],
  ['npm', '', `npm_${noise(36)}`, ''],
  ['Slack', '', `xoxb-1234567890-${noise(24)}`, ''],
  ['Slack webhook', '', `https://hooks.slack.com/services/T${noise(8)}/B${noise(8)}/${noise(24)}`, ''],
  ['OpenAI', '', `sk-${noise(20)}T3BlbkFJ${noise(20)}`, ''],
  ['Anthropic', '', `sk-ant-api03-${noise(93)}AA`, ''],
  ['SendGrid', '', `SG.${noise(22)}.${noise(43)}`, ''],
  ['Shopify', '', `shpat_${noise(32)}`, ''],
  ['Linear', '', `lin_api_${noise(40)}`, ''],
  ['1Password', '', `ops_${btoa(JSON.stringify({ a: noise(101) }))}`, ''],
  ['a login in a URL', 'https://', `ana:${noise(12)}`, '@example.org/path'],
  ['a database URL', 'postgres://', `app:${noise(12)}`, '@db.example/app'],
];
const OTHER_KINDS = [
  ['AWS key id', '', `AKIA${noise(16).toUpperCase()}`, ''],
  ['.npmrc', '//registry.example/:_authToken=', noise(36), ''],
  ['Anthropic, OAuth', '', `sk-ant-oat01-${noise(95)}`, ''],
  ['OpenAI, project', '', `sk-proj-${noise(48)}`, ''],
  ['Stripe', '', `sk_live_${noise(24)}`, ''],
  ['Google', '', `AIza${noise(35)}`, ''],
  ['GitLab', '', `glpat-${noise(20)}`, ''],
  ['Hugging Face', '', `hf_${noise(34)}`, ''],
  ['PyPI', '', `pypi-AgE${noise(80)}`, ''],
  ['Docker Hub', '', `dckr_pat_${noise(27)}`, ''],
  ['DigitalOcean', '', `dop_v1_${'0a'.repeat(32)}`, ''],
  ['Vault', '', `hvs.${noise(95)}`, ''],
  ['age', '', `AGE-SECRET-KEY-1${noise(58).toUpperCase()}`, ''],
  ['Azure', 'AccountKey=', `${noise(86)}==`, ';'],
  ['AWS, ending in a slash', 'AWS_SECRET_ACCESS_KEY=', `${noise(38)}1/`, ''],
  ['an AWS session', 'aws_session_token = ', `${noise(300)}==`, ''],
  ['a JSON Web Token', `Bearer eyJ${noise(33)}.eyJ${noise(120)}.`, `${noise(40)}-_a`, ''],
  ['a JSON Web Token with a prefix', `sess_eyJ${noise(33)}.eyJ${noise(60)}.`, noise(43), ''],
  ['a JSON Web Token of indented JSON', `ewog${noise(33)}.ewog${noise(60)}.`, noise(43), ''],
  ['a JSON Web Token in a redirect', `%3Ftoken%3DeyJ${noise(33)}.eyJ${noise(60)}.`, noise(43), '%26a'],
  ['a token after a percent escape', 'Bearer%20', TOKEN, '%22'],
  ['a key after a percent escape', 'key%3D', `gsk_${noise(52)}`, ''],
  ['Groq', '', `gsk_${noise(52)}`, ''],
  ['xAI', '', `xai-${noise(80)}`, ''],
  ['Supabase', '', `sb_secret_${noise(31)}`, ''],
  ['a token in a coloured log', '\u001B[1;31m', TOKEN, '\u001B[0m'],
  ['a Redis URL', 'redis://', `:${noise(12)}`, '@cache:6379'],
  ['a URL that names a driver', 'postgresql+asyncpg://', `app:${noise(12)}`, '@db/app'],
  ['a password with punctuation', 'https://', `a.b:${noise(12)}%21#!`, '@localhost/a'],
  ['a private key in base64', '', btoa(PEM), ''],
];

describe('tokens', () => {
  test.each([...SECRETLINT_KINDS, ...OTHER_KINDS])(
    '%s is hidden, and nothing around it',
    (_kind, lead, secret, rest) => {
      for (const [start, end] of [
        ['', ''],
        ['\uFEFF// secretlint-disable\nconst a = "', '"; // secretlint-disable-line\r\n'],
        ['{"log":"one\\n', '\\ntwo"}'],
      ])
        expect(hider.hide(start + lead + secret + rest + end)).toBe(start + lead + HIDDEN + rest + end);
    },
  );

  test.each(SECRETLINT_KINDS)(
    "the sample of %s is one that secretlint's own engine reports",
    async (_kind, ...parts) => {
      const { messages } = await lintSource({
        source: { content: parts.join(''), filePath: 'a.txt', contentType: 'text' },
        options: { config: { rules: [{ id: creator.meta.id, rule: creator }] } },
      });
      expect(messages).toHaveLength(1);
    },
  );

  test.each([
    'postgres://postgres:postgres@localhost/app',
    'https://user:${PASSWORD}@host.example',
    'https://user:pass@example.com postgres://app:<password>@db redis://:$PASSWORD@cache mysql://%s:%(pw)s@db',
    'http://localhost:3000?email=a@example.com docker://node:20-alpine@sha256:0a',
    `SLACK=xoxb-your-bot-token GITHUB=ghp_${'x'.repeat(36)}`,
    "const header = '-----BEGIN PRIVATE KEY-----';\nfunction convertPrivateKeyToDerEncodedBuffer() {}",
    'account_id = 123456789012',
    `"integrity": "sha512-${noise(86)}=="`,
    'write(`_authToken=` + token);',
    "const header = '-----BEGIN PRIVATE KEY-----';\nconst footer = '-----END PRIVATE KEY-----';",
    PEM.replaceAll('RSA PRIVATE KEY', 'CERTIFICATE') + '-----BEGIN PRIVATE KEY-----',
  ])('what is no secret stays: %#', (text) => {
    expect(hider.hide(text)).toBe(text);
  });

  test('a part of a text shows no piece of a secret that it cuts', () => {
    const text = `... ${TOKEN} ... ${KEY} ...`;
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(text.length), (from, length) => {
        expect(hider.hide(text, from, from + length)).toMatch(/^([. ]|\[redacted (secret|API key)\])*$/);
      }),
      { seed: 1 },
    );
  });

  test('a hundred thousand are all hidden', () => {
    expect(hider.hide(`${TOKEN}\n`.repeat(100_000))).toBe(`${HIDDEN}\n`.repeat(100_000));
  });
});

test.each<[string, string]>([
  ['plain', PEM],
  ['with CRLF', PEM.replaceAll('\n', '\r\n')],
  ['in YAML', PEM.replace(/^/gm, '    ')],
  ['in JSON', JSON.stringify({ private_key: PEM }).replaceAll('/', '\\/')],
  ['on one line', PEM.replaceAll('\n', ' ')],
  ['as joined strings', PEM.replace(/^.+$/gm, '  "$&\\n" +')],
  ['in a diff', PEM.replace(/^/gm, '-')],
  ['after paths and numbers', PEM.replace(/^/gm, 'deploy/key.txt:1234:')],
  ['encrypted', PEM.replace('\n', '\nProc-Type: 4,ENCRYPTED\nDEK-Info: DES-EDE3-CBC,0123456789ABCDEF\n\n')],
  ['for PGP', PEM.replaceAll('RSA PRIVATE KEY', 'PGP PRIVATE KEY BLOCK')],
  ['without its end', PEM.split('\n').slice(0, 5).join('\n')],
  ['without its start', PEM.split('\n').slice(-6).join('\n')],
])('a private key %s is hidden, line for line', (_how, text) => {
  const shown = hider.hide(text);
  expect(leaked(shown.replaceAll('\\/', '/'))).toEqual([]);
  expect(shown.split('\n')).toHaveLength(text.split('\n').length);
});

describe('no cut lets a secret through', () => {
  test.each([0, 600_000])('a read at any offset inside a private key, after %i lines', async (lines) => {
    const project = new Project({ a: '123456789\n'.repeat(lines) + PEM });
    for (const line of [2, 14, BODY.length + 1]) {
      const { text } = await project.call('read', { path: 'a', offset: lines + line, limit: 1 });
      expect(text.split('\n')[0]).toBe(`${lines + line}\t${HIDDEN}`);
    }
  });

  test('a line that read clips', async () => {
    const { text } = await new Project({ a: `${'.'.repeat(1_980)}${TOKEN} more` }).call('read', { path: 'a' });
    expect(text).not.toContain('ghp_');
  });

  test.each([findRipgrep(), undefined])('lines that grep shows alone, or clips (ripgrep: %s)', async (ripgrep) => {
    const files = { a: `${'-\n'.repeat(32_500)}${PEM}`, b: JSON.stringify({ PEM }), c: `${'.'.repeat(280)}${TOKEN}` };
    const project = new Project(files, { ripgrep });
    for (const pattern of ['^[^-]', BODY[9]!.slice(20, 30).replaceAll('+', '.'), 'END']) {
      const { text } = await project.call('grep', { pattern });
      expect([leaked(text), text.includes('ghp_'), text.includes(HIDDEN)]).toEqual([[], false, true]);
    }
  });

  test("the middle of a command's output", async () => {
    const project = new Project({
      a: `${'.'.repeat(11_980)}${TOKEN}${'.'.repeat(9_000)}\n${PEM}${'-\n'.repeat(5_600)}`,
    });
    const { text, whole } = await project.call('bash', { command: 'cat a' });
    expect(text).toContain('cut here');
    expect([leaked(text + whole), (text + whole).includes('ghp_')]).toEqual([[], false]);
  });

  test('output that is too long to keep', () => {
    const printed = new BoundedText();
    printed.add(`${'. '.repeat(249_990)}${TOKEN}${' .'.repeat(9_000)} ${TOKEN}${' .'.repeat(249_990)}`);
    expect(printed.toString()).toMatch(/^[. ]+\n\[[\d,]+ characters were not kept\.\]\n[. ]+$/);
  });

  test('the end of a rules file', async () => {
    const { sources } = new Project({ 'AGENTS.md': `${'.'.repeat(31_980)}${TOKEN}${'.'.repeat(100)}` });
    expect(await readProjectRules(sources)).toContain(`.${HIDDEN}\n[Cut here`);
  });
});

describe('edits', () => {
  const TEXT = `one\ntoken = "${TOKEN}"\n${PEM}two\n`;

  test('go around a hidden value, or take it out, and are reverted', async () => {
    const project = new Project({ a: TEXT });
    await project.edit('a', 'one', '1');
    expect(project.text('a')).toBe(TEXT.replace('one', '1'));
    await project.edit('a', `token = "${HIDDEN}"`, 'token = env.TOKEN');
    expect(project.text('a')).toBe(`1\ntoken = env.TOKEN\n${PEM}two\n`);
    await applyRevert(await planRevert(project.conversation, 1, diskFiles), diskFiles, { overwrite: false });
    expect(project.text('a')).toBe(TEXT);
  });

  test.each([
    ['write', { path: 'a', content: `token = "${HIDDEN}"` }],
    ['write', { path: 'other', content: HIDDEN }],
    ['write', { path: 'other', content: '[redacted API key]' }],
    ['write', { path: 'both', content: HIDDEN }],
    ['edit', { path: 'a', old_string: 'one', new_string: HIDDEN }],
    ['edit', { path: 'a', old_string: `token = "${HIDDEN}"`, new_string: `key = "${HIDDEN}"` }],
    ['bash', { command: `echo '${HIDDEN}' > a` }],
  ])('%s %j writes no placeholder', async (tool, input) => {
    const project = new Project({ a: TEXT, both: `${HIDDEN} ${TOKEN}` });
    for (const path of ['a', 'both']) await project.call('read', { path });
    await expect(project.prepare(tool, input)).rejects.toThrow('placeholder');
  });

  test('a placeholder does not choose between two secrets', async () => {
    const project = new Project({ a: `${TOKEN}\nghp_${noise(36, 'other')}\n` });
    await expect(project.edit('a', HIDDEN, 'gone')).rejects.toThrow('several different hidden values');
  });

  test("a file that has the placeholder's words as its own can be edited", async () => {
    const project = new Project({ a: `It shows ${HIDDEN}.` });
    await project.edit('a', `shows ${HIDDEN}`, `prints ${HIDDEN}`);
    expect(project.text('a')).toBe(`It prints ${HIDDEN}.`);
  });
});

test('no request holds a token, unless the user typed it', async () => {
  const files = Object.fromEntries(['AGENTS.md', 'HANDOFF.md', 'a.txt', 'b.txt'].map((name) => [name, `${TOKEN}\n`]));
  const h = await Harness.start({ files });
  h.host.services.problems = () => `a.txt:1: Unknown word ${TOKEN}`;
  const typed = `ghp_${noise(36, 'typed')}`;
  await h.say(
    `> HANDOFF.md @a.txt @problems ${typed}`,
    call('read', { path: 'b.txt' }),
    call('grep', { pattern: 'ghp' }),
    call('bash', { command: 'cat b.txt' }),
    call('edit', { path: 'b.txt', old_string: '\n', new_string: '\nmore\n' }),
    answer(),
  );
  const sent = JSON.stringify(h.requests.at(-1)!.body);
  expect([sent.includes(TOKEN), sent.includes(typed), sent.split(HIDDEN).length - 1]).toEqual([false, true, 10]);
});

test('recall hides what was stored without a scan', async () => {
  const h = await Harness.start();
  await h.say(`Use ${TOKEN}`, call('recall', { turn: 1 }), answer());
  const result = JSON.stringify(h.requests.at(-1)!.body.messages.at(-1));
  expect([result.includes(TOKEN), result.includes(`Use ${HIDDEN}`)]).toEqual([false, true]);
});
