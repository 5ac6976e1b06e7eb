import { expect, it, vi } from 'vitest';
import { basisOfRequest, pluginFiles } from '../../src/plugin-protocol';
import type { Client } from '../../src/plugin/client/claude-client';
import { CurrentConversation } from '../../src/plugin/current-conversation';
import { EditorLink } from '../../src/plugin/editor-link/editor-link';
import { LEFT, Rewriter } from '../../src/plugin/rewriting/rewriter';

it('refuses a request once the client has moved to another conversation', async () => {
  const { inbox, answers } = pluginFiles('/one.jsonl');
  const files = new Map<string, string>();
  const later = vi.fn<Client['later']>();
  const transcriptPath = vi.fn(async () => '/one.jsonl');
  const client = {
    later,
    transcriptPath,
    usage: async () => ({ context: { window: 200_000 } }),
    exists: async (path) => path === '/one.jsonl' || path === inbox,
    list: async () => [{ name: 'a.json', kind: 'file' }],
    read: async (path) => files.get(path)!,
    write: async (path, text) => void files.set(path, text),
    rename: async (from, to) => void files.set(to, files.get(from)!),
    remove: async (path) => void files.delete(path),
  } satisfies Partial<Client> as unknown as Client;
  const current = new CurrentConversation('suggest');
  await current.follow(client);
  const basis = basisOfRequest({ turns: [], conclusions: [] });
  const { instance } = current.mailbox;
  files.set(`${inbox}/a.json`, JSON.stringify({ type: 'undo', id: 'a', instance, expiresAt: Date.now() * 2, basis }));

  await new EditorLink(current, new Rewriter()).poll(client);
  transcriptPath.mockResolvedValue('/other.jsonl');
  await later.mock.calls[0]![0]();
  expect(JSON.parse(files.get(`${answers}/a.json`)!)).toEqual({ state: 'refused', problem: LEFT });
});
