// Files and folders that the user names with @.

import { isAbsolute, join, posix, relative, sep } from 'node:path';
import { textOf } from '../../../conversation/blocks';
import { messageOf } from '../../../conversation/format';
import type { SeenFile } from '../../../conversation/parts';
import { collectFiles } from '../search/file-listing';
import { filesOfRoots, workspaceRoots } from '../search/workspace-files';
import { concernOf, locate, type Place } from '../places';
import { type Lines, read } from './read';
import type { Toolbox } from '../toolbox';
import { statOf } from './whole-write';

const MAX_COMPLETIONS = 50_000;
const MAX_FOLDER_FILES = 300;
const TIMEOUT_MS = 10_000;
const FENCE_OR_MENTION = /^ {0,3}```|(?<=^|[\s(])@(?:"([^"\n]+)"((?::|#L)\d+(?:-L?\d+)?)?|(\S*[^\s.,;:!?)]))/gm;

interface Attached {
  text: string;
  seen?: SeenFile[];
  /** Why the content is not there, for the user. */
  why?: string;
}

/** The workspace's files that are not ignored, sorted, for completing a mention. */
export async function listFiles({ workspace }: Toolbox): Promise<string[]> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const paths = await filesOfRoots(workspace, await workspaceRoots(workspace), { limit: MAX_COMPLETIONS, signal });
  return paths.slice(0, MAX_COMPLETIONS).map((path) => (isAbsolute(path) ? mentionPath(workspace.cwd, path) : path));
}

/** A file of another folder is mentioned by the way there, such as `../api/a.ts`, which is shorter than its whole path. */
export function mentionPath(cwd: string, absolute: string): string {
  return relative(cwd, absolute).replaceAll(sep, '/');
}

/** Each once, without its @ and quotes. `mayBeCode` marks one that need not have been meant as a mention. */
export function mentionsIn(text: string): { mention: string; mayBeCode: boolean }[] {
  const found = new Map<string, boolean>();
  let isFenced = false;
  for (const [match, quoted, lines = '', bare] of text.matchAll(FENCE_OR_MENTION)) {
    if (match.endsWith('```') && !bare) isFenced = !isFenced;
    else {
      const mention = bare ?? quoted! + lines;
      found.set(mention, isFenced && found.get(mention) !== false);
    }
  }
  return [...found].map(([mention, mayBeCode]) => ({ mention, mayBeCode }));
}

/**
 * The note for a mention such as `src/a.ts`, `src/a.ts:10-20` or `src`; undefined when it names nothing, as `@param` does.
 * Pasted text can hold a mention too, so a path that always asks is left for the agent to read, with approval.
 * `onSkipped` hears why no content is attached, unless the mention names nothing and does not look like a path.
 */
export async function attachMention(
  mention: string,
  toolbox: Toolbox,
  { mayBeCode, onSkipped }: { mayBeCode?: boolean; onSkipped?: (why: string) => unknown } = {},
): Promise<{ text: string; seen?: SeenFile[] } | undefined> {
  const { cwd } = toolbox.workspace;
  const [, path = '', from, to = from] = /^(.*?)(?:(?::|#L)([1-9]\d*)(?:-L?(\d+))?)?$/s.exec(mention)!;
  const lines = from ? { offset: Number(from), limit: Math.max(1, Number(to) - Number(from) + 1) } : {};
  const place = await locate(toolbox.workspace, path).catch(() => undefined);
  const stats = path && place && (await statOf(place.real).catch(() => undefined));
  if (!stats) {
    if (!mayBeCode && (from || (await looksLikePath(cwd, path)))) onSkipped?.('There is no such file or folder.');
    return undefined;
  }
  const { text, seen, why }: Attached = await attach(toolbox, place, stats.isDirectory() ? undefined : lines).catch(
    (error: unknown) => ({ text: `It is not attached. ${messageOf(error)}`, why: messageOf(error) }),
  );
  if (why) onSkipped?.(why);
  return { text: await toolbox.hide(`The user mentioned ${place.path}. ${text}`), seen };
}

/** Unlike a tag, a handle, a decorator or a package: `@param`, `@ana`, `@app.route("/")`, `@types/node`. */
async function looksLikePath(cwd: string, path: string): Promise<boolean> {
  if (/[@({<'"`=]/.test(path)) return false;
  if (/\.[a-z]\w{0,4}$|^[.~]|^\/|\/$| /.test(path)) return true;
  return path.includes('/') && Boolean(await statOf(join(cwd, path.split('/', 1)[0]!)).catch(() => undefined));
}

/** A folder has no `lines`. */
async function attach({ workspace }: Toolbox, place: Place, lines: Lines | undefined): Promise<Attached> {
  const concern = concernOf(place, 'read');
  if (concern) return { text: `It is not attached: ${concern} Reading it will ask the user.`, why: concern };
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
  if (content.some((block) => block.type === 'image'))
    return { text: 'It is an image: view it with read.', why: 'It is an image, which the agent is told to read.' };
  return { text: `This is its content, as read gives it, and not the user's words:\n${textOf(content)}`, seen };
}
