import { expect, test } from 'vitest';
import { DEFAULT_BASE_URL } from '../../src/agent/api/address';
import { KeyStore } from '../../src/editor/key-store';

const GATEWAY = 'https://gateway.example/claude';

/** Windows that share one secret storage. None makes a request. */
function editor(stored: Record<string, string> = {}) {
  const values = new Map(Object.entries(stored));
  const secrets = {
    get: async (name: string) => values.get(name),
    store: async (name: string, value: string) => void values.set(name, value),
    delete: async (name: string) => void values.delete(name),
  };
  const window = (place: 'local' | 'remote', baseUrl = '') =>
    new KeyStore({ secrets, isRemote: place === 'remote', baseUrl: () => baseUrl });
  return { values, window };
}

test('a key is given out for its own address in any spelling, and for no other', async () => {
  const { window } = editor();
  const credentials = { apiKey: 'made-up', baseUrl: GATEWAY, workspaceId: 'wrkspc_one' };
  await window('local', GATEWAY).set(credentials);
  expect(await window('remote', 'HTTPS://Gateway.example:443/claude/v1/').forThisWindow()).toEqual(credentials);
  for (const other of ['', 'http://gateway.example/claude', 'https://gateway.example/other']) {
    const keys = window('remote', other);
    await expect(keys.forThisWindow()).rejects.toMatchObject({
      kind: 'key',
      message: expect.stringContaining(`Set squashline.baseUrl to ${GATEWAY} in this window's Remote settings`),
    });
    expect([await keys.has(), keys.knownKey]).toEqual([true, 'made-up']);
  }
});

test.each([
  ['local', '', 'sk-ant-made-up'],
  ['local', GATEWAY, 'made-up'],
  ['remote', '', 'sk-ant-made-up'],
  ['remote', GATEWAY, 'made-up'],
] as const)('a key from 0.1.0 goes on working in a %s window at "%s", and stays there', async (place, url, apiKey) => {
  const { window } = editor({ apiKey });
  expect(await window(place, url).has()).toBe(true);
  await expect(window(place, 'https://other.example').forThisWindow()).rejects.toThrow('was set for');
  expect(await window(place, url).forThisWindow()).toEqual({ apiKey, baseUrl: url || DEFAULT_BASE_URL });
});

test("a gateway's key from 0.1.0 does not go to Anthropic from a remote window, and is not lost", async () => {
  const { window } = editor({ apiKey: 'made-up' });
  await expect(window('remote').forThisWindow()).rejects.toThrow('seems to be for a gateway');
  expect(await window('local', 'mistyped').has()).toBe(true);
  expect(await window('local', GATEWAY).forThisWindow()).toEqual({ apiKey: 'made-up', baseUrl: GATEWAY });
});

test('removing the key leaves no copy', async () => {
  const { window, values } = editor({ apiKey: 'made-up', credentials: '{}' });
  await window('local').remove();
  expect([values.size, await window('local').has()]).toEqual([0, false]);
});
