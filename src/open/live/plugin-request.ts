// One request to the plugin, from the file in its inbox to its final answer.

import { randomUUID } from 'node:crypto';
import { readFile, rm } from 'node:fs/promises';
import { setTimeout } from 'node:timers/promises';
import type * as z from 'zod';
import {
  type Heartbeat,
  LONGEST_WAIT_MILLISECONDS,
  PluginAnswer,
  type PluginFiles,
  type PluginRequest,
} from '../../plugin-protocol';
import { createPrivately } from '../../storage/disk';
import { explain } from '../../storage/errors';

export const POLL_MILLISECONDS = 100;
/** The most that the client lets a plugin read. */
const LARGEST_REQUEST_BYTES = 4 * 1024 * 1024;

type Unaddressed<Request> = Request extends unknown ? Omit<Request, 'id' | 'instance' | 'expiresAt'> : never;
export type Asked = Unaddressed<PluginRequest>;
export type FinalAnswer = Exclude<PluginAnswer, { state: 'waiting' }>;

export interface Addressee {
  readonly files: PluginFiles;
  /** Undefined once the plugin has gone. */
  readonly heartbeat: Heartbeat | undefined;
}

const refused = (problem: string): FinalAnswer => ({ state: 'refused', problem });

/** Rejects when the signal aborts, which withdraws the request. However it ends, nothing is left for the plugin to act on. */
export async function askPlugin(plugin: Addressee, asked: Asked, signal: AbortSignal): Promise<FinalAnswer> {
  const instance = plugin.heartbeat?.instance;
  if (!instance) return refused('Claude Code is no longer running this conversation.');
  const [id, expiresAt] = [randomUUID(), Date.now() + LONGEST_WAIT_MILLISECONDS];
  const bytes = Buffer.from(JSON.stringify({ ...asked, id, instance, expiresAt } satisfies PluginRequest));
  if (bytes.length >= LARGEST_REQUEST_BYTES) return refused('The change is too large for a plugin to read.');
  const [requestPath, answerPath] = [`${plugin.files.inbox}/${id}.json`, `${plugin.files.answers}/${id}.json`];
  try {
    createPrivately(requestPath, [bytes]);
    for (;;) {
      await setTimeout(POLL_MILLISECONDS, undefined, { signal });
      // Looked at first, since the plugin may answer just before it goes.
      const hasGone = plugin.heartbeat?.instance !== instance;
      const answer = await readChecked(answerPath, PluginAnswer);
      if (answer && answer.state !== 'waiting') return answer;
      if (hasGone) return refused('Claude Code ended, or left this conversation, before it answered.');
      if (Date.now() > expiresAt) return refused('Claude Code did not get to it in time.');
    }
  } catch (error) {
    throw explain(error, 'save', requestPath);
  } finally {
    await withdraw(requestPath, answerPath, signal.aborted);
  }
}

/** Undefined for a file that is missing, half written or not of this shape. */
export function readChecked<Value>(path: string, schema: z.ZodType<Value>): Promise<Value | undefined> {
  return readFile(path, 'utf8')
    .then((text) => schema.parse(JSON.parse(text)))
    .catch(() => undefined);
}

/** A request that the plugin has taken is withdrawn by removing its answer, which may be a moment from being written. */
async function withdraw(requestPath: string, answerPath: string, isEarly: boolean): Promise<void> {
  const remove = (path: string): Promise<boolean> =>
    rm(path).then(
      () => true,
      () => false,
    );
  const wasTaken = !(await remove(requestPath));
  if ((await remove(answerPath)) || !wasTaken || !isEarly) return;
  await setTimeout(5 * POLL_MILLISECONDS);
  await remove(answerPath);
}
