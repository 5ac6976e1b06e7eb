// Takes back the agent's edits after a turn, and keeps what anyone else changed since.

import { resolve } from 'node:path';
import type { Conversation } from '../../../conversation/conversation';
import { capitalized, messageOf } from '../../../conversation/format';
import type { FileSnapshot } from '../../../conversation/parts';
import { resultOf } from '../../../conversation/turn';
import { SUBAGENT_TOOL } from '../../subagents/subagent-tool';
import { type EditFolder, inferFolders } from './edit-folders';
import { merge } from '../files/line-changes';
import { concernOf, followLinks, locate } from '../places';
import { readEditable, type TextFiles } from '../files/text-files';
import { removeEmptyFolders } from '../files/whole-write';

const MAX_LISTED = 30;
const UNKNOWN_FOLDER = 'It has changed since, and the log does not say for certain which folder the edit was made in.';

/** A text of null is a file that does not exist. */
interface FileRevert {
  path: string;
  absolute: string;
  current: string | null;
  target: string | null;
}

export interface RevertPlan {
  toTurn: number;
  /** Reverted with nothing lost. */
  files: FileRevert[];
  /** Reverted only with `overwrite`. */
  collisions: (FileRevert & { reason: string })[];
  /** Changes that are not taken back either way. */
  unrestorable: { path: string; reason: string }[];
  /** The folders that the edits made. Those that the revert leaves empty go too. */
  folders: string[];
}

export interface RevertResult {
  /** The note for the agent. */
  text: string;
  restored: string[];
  deleted: string[];
  left: { path: string; reason: string }[];
}

/** The edits of one file, oldest first. */
interface FileEdits extends EditFolder {
  path: string;
  snapshots: FileSnapshot[];
  madeFolders: string[];
}

/**
 * Plans the way back to the files as they were when `toTurn` ended; 0 is before the first turn. Changes nothing.
 * Edits that were made in another folder than `workspace` and `otherFolders` are only listed.
 */
export async function planRevert(
  conversation: Conversation,
  toTurn: number,
  files: TextFiles,
  workspace = conversation.start.cwd,
  otherFolders: readonly string[] = [],
): Promise<RevertPlan> {
  if (toTurn !== 0 && !conversation.turn(toTurn))
    throw new Error(`There is no turn ${toTurn}. Choose one up to ${conversation.turns.length}.`);
  const roots = await Promise.all([workspace, ...otherFolders].map((folder) => followLinks(folder)));
  const { edits, unrecorded } = await changesAfter(conversation, toTurn, roots);
  const unrestorable = [...unrecorded].map(([path, reason]) => ({ path, reason }));
  const plan: RevertPlan = { toTurn, files: [], collisions: [], unrestorable, folders: [] };
  const folders = { cwd: workspace, otherFolders: () => otherFolders };
  for (const { folder, isCertain, path, snapshots, madeFolders } of edits) {
    if (!roots.includes(folder)) {
      unrestorable.push({ path, reason: `It was edited in ${folder}. Open that folder to revert it.` });
      continue;
    }
    plan.folders.push(...madeFolders);
    const isHere = folder === roots[0];
    try {
      const place = await locate(folders, path, isHere ? workspace : folder);
      const current = (await readEditable(files, place.absolute)) ?? null;
      const merged = undoAll(snapshots, current);
      const file = {
        path: isHere ? path : place.path,
        absolute: place.absolute,
        current,
        target: merged === undefined ? snapshots[0]!.before : merged,
      };
      if (file.target === current) continue;
      if (!isCertain && current !== snapshots.at(-1)!.after) throw new Error(UNKNOWN_FOLDER);
      const collision = current === null ? 'It has been deleted since.' : "Later changes collide with the agent's.";
      const reason = merged === undefined ? collision : concernOf({ ...place, path: 'it', secret: false }, 'edit');
      if (reason) plan.collisions.push({ ...file, reason: capitalized(reason) });
      else plan.files.push(file);
    } catch (error) {
      unrestorable.push({ path, reason: messageOf(error) });
    }
  }
  return plan;
}

/** A file that changed after the plan was made is left alone. */
export async function applyRevert(
  plan: RevertPlan,
  files: TextFiles,
  { overwrite }: { overwrite: boolean },
): Promise<RevertResult> {
  const restored: string[] = [];
  const deleted: string[] = [];
  const left = [...plan.unrestorable, ...(overwrite ? [] : plan.collisions)];
  for (const { path, absolute, current, target } of [...plan.files, ...(overwrite ? plan.collisions : [])]) {
    try {
      if (((await readEditable(files, absolute)) ?? null) !== current)
        throw new Error('It changed while the revert waited.');
      await (target === null ? files.remove(absolute) : files.write(absolute, target));
      (target === null ? deleted : restored).push(path);
    } catch (error) {
      left.push({ path, reason: messageOf(error) });
    }
  }
  if (deleted.length > 0) await removeEmptyFolders(plan.folders);
  const text = [
    `The user reverted the file edits that you made after turn ${plan.toTurn}.`,
    restored.length > 0 && `Restored (read them again before you edit): ${restored.join(', ')}`,
    deleted.length > 0 && `Removed: ${deleted.join(', ')}`,
    ...left.slice(0, MAX_LISTED).map(({ path, reason }) => `Not taken back in ${path}: ${reason}`),
    left.length > MAX_LISTED && `Not taken back in ${left.length - MAX_LISTED} more.`,
  ]
    .filter(Boolean)
    .join('\n');
  return { text, restored, deleted, left };
}

async function changesAfter(
  conversation: Conversation,
  toTurn: number,
  roots: string[],
): Promise<{ edits: FileEdits[]; unrecorded: Map<string, string> }> {
  const edits = new Map<string, FileEdits>();
  let inferred: ReturnType<typeof inferFolders> | undefined;
  const unrecorded = new Map<string, string>();
  for (const turn of conversation.turns.slice(toTurn)) {
    if (turn.kind !== 'reply') continue;
    for (const call of turn.event.calls) {
      const result = resultOf(turn, call.id);
      if (result?.outcome === 'denied') continue;
      // A subagent changes files by its commands alone.
      const isCommand = ['bash', SUBAGENT_TOOL].includes(call.tool.toLowerCase());
      const snapshots = !isCommand && result?.changes?.length ? result.body.snapshots : undefined;
      for (const snapshot of snapshots ?? []) {
        const { path } = snapshot;
        const known = snapshot.folder
          ? { folder: snapshot.folder, isCertain: true }
          : (inferred ??= inferFolders(conversation)).get(result!)!;
        const folder = await followLinks(known.folder);
        // A file has two names in the log if the workspace's folders changed places between its edits.
        const key = roots.includes(folder) ? resolve(folder, path) : `${folder}\0${path}`;
        const file = edits.get(key) ?? { folder, isCertain: true, path, snapshots: [], madeFolders: [] };
        file.isCertain &&= known.isCertain;
        file.snapshots.push(snapshot);
        file.madeFolders.push(...(snapshot.madeFolders ?? []).map((made) => resolve(folder, made)));
        edits.set(key, file);
      }
      if (snapshots) continue;
      const paths =
        result?.changes?.map(({ path }) => path) ?? (result?.outcome === 'failed' ? [] : (call.writes ?? []));
      const reason = isCommand
        ? `A command changed it in turn ${turn.n}.`
        : `No copy was kept of the edit in turn ${turn.n}.`;
      for (const path of paths) unrecorded.set(path, reason);
      if (isCommand && !result?.changes)
        unrecorded.set('other files', `What the command in turn ${turn.n} changed is unknown.`);
    }
  }
  return { edits: [...edits.values()], unrecorded };
}

/** The text with each edit taken out, newest first, or undefined on a collision. */
function undoAll(snapshots: FileSnapshot[], current: string | null): string | null | undefined {
  let text = current;
  for (let last = snapshots.length - 1; last >= 0;) {
    // The file is as it was before some edit, perhaps by an earlier revert: that edit and all after it are gone.
    let first = snapshots.findIndex(({ before }, index) => index <= last && before === text);
    if (first < 0 || text === snapshots[last]!.after) {
      // Edits with nothing between them are taken out as one, so that a line that came and went cannot collide.
      for (first = last; first > 0 && snapshots[first - 1]!.after === snapshots[first]!.before;) first--;
      const { before } = snapshots[first]!;
      const { after } = snapshots[last]!;
      const merged =
        text === after ? before : text === null || before === null ? undefined : merge(after, text, before);
      if (merged === undefined) return undefined;
      text = merged;
    }
    last = first - 1;
  }
  return text;
}
