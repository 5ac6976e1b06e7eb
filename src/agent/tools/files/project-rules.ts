import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Hider, REACH } from '../secrets/hiding';
import { concernOf, locate } from '../places';
import { statOf } from './whole-write';

const RULE_FILES = ['AGENTS.md', 'CLAUDE.md'];
const MAX_BYTES = 32_000;

/** The workspace's instructions for agents, each under its file's name, or '' when it has none. Secrets and `keys` are hidden. */
export async function readProjectRules(cwd: string, keys: string[] = []): Promise<string> {
  const sections = new Map<string, string>();
  for (const name of RULE_FILES) {
    // A file that cannot be read must not stop a conversation from starting.
    const text = await readRuleFile(cwd, name, keys).catch(() => '');
    if (text && text !== '@AGENTS.md' && !sections.has(text)) sections.set(text, `# ${name}\n\n${text}`);
  }
  return [...sections.values()].join('\n\n');
}

async function readRuleFile(cwd: string, name: string, keys: string[]): Promise<string> {
  const place = await locate(cwd, name);
  const stats = concernOf(place, 'read') ? undefined : await statOf(place.real);
  if (!stats?.isFile()) return '';
  const bytes = await buffer(createReadStream(place.real, { end: MAX_BYTES + REACH }));
  const shown = (await Hider.load(keys)).hide(bytes.toString(), 0, bytes.toString('utf8', 0, MAX_BYTES).length);
  const text = shown.replaceAll('\r\n', '\n').trim();
  return stats.size > MAX_BYTES ? `${text}\n[Cut here. Read the file for the rest.]` : text;
}
