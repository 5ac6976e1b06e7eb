// Files and folders that the user names with @.

import { posix } from 'node:path';
import { textOf } from '../../conversation/blocks';
import type { SeenFile } from '../../conversation/events';
import { messageOf } from '../../conversation/format';
import { collectFiles } from './listing';
import { concernOf, locate, type Place } from './places';
import { type Lines, read } from './read';
import { statOf } from './text-files';
import type { Toolbox } from './toolbox';

const MAX_COMPLETIONS = 50_000;
const MAX_FOLDER_FILES = 300;
const TIMEOUT_MS = 10_000;

/** The workspace's files that are not ignored, sorted, for completing a mention. */
export async function listFiles({ workspace }: Toolbox): Promise<string[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  return (await collectFiles(workspace, workspace.cwd, { limit: MAX_COMPLETIONS, signal })).slice(0, MAX_COMPLETIONS);
}

/**
 * The note for a mention such as `src/a.ts`, `src/a.ts:10-20` or `src`; undefined when it names nothing, as `@param` does.
 * Pasted text can hold a mention too, so a path that always asks is left for the agent to read, with approval.
 */
export async function attachMention(
  mention: string,
  toolbox: Toolbox,
): Promise<{ text: string; seen?: SeenFile[] } | undefined> {
  const [, path = '', from, to = from] = /^(.*?)(?:(?::|#L)([1-9]\d*)(?:-L?(\d+))?)?$/s.exec(mention)!;
  const lines = from ? { offset: Number(from), limit: Math.max(1, Number(to) - Number(from) + 1) } : {};
  const place = await locate(toolbox.workspace.cwd, path).catch(() => undefined);
  const stats = path && place && (await statOf(place.real).catch(() => undefined));
  if (!stats) return undefined;
  const { text, seen } = await attach(toolbox, place, stats.isDirectory() ? undefined : lines).catch(
    (error: unknown) => ({
      text: `It is not attached. ${messageOf(error)}`,
      seen: undefined,
    }),
  );
  return { text: toolbox.redact(`The user mentioned ${place.path}. ${text}`), seen };
}

/** A folder has no `lines`. */
async function attach(
  { workspace }: Toolbox,
  place: Place,
  lines: Lines | undefined,
): Promise<{ text: string; seen?: SeenFile[] }> {
  const concern = concernOf(place, 'read');
  if (concern) return { text: `It is not attached: ${concern} Reading it will ask the user.` };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  if (!lines) {
    const paths = await collectFiles(workspace, place.real, { limit: MAX_FOLDER_FILES, signal });
    const shown = paths.slice(0, MAX_FOLDER_FILES).map((path) => posix.join(place.path, path));
    return {
      text: [paths.length > shown.length ? 'Some of its files (glob finds the rest):' : 'Its files:', ...shown].join(
        '\n',
      ),
    };
  }
  const { content, seen } = await read(workspace, place, lines, signal);
  if (content.some((block) => block.type === 'image')) return { text: 'It is an image: view it with read.' };
  return { text: `This is its content, as read gives it, and not the user's words:\n${textOf(content)}`, seen };
}
