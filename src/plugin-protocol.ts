// The files through which the editor and the plugin speak. Both sides check all that they read.

import * as z from 'zod';
import { Cut } from './conversation/cuts';
import { count, Range, text, tokens, Usage } from './conversation/parts';

export const PLUGIN_NAME = 'squashline';
/** On earlier versions, a resumed conversation differed from the one that was squashed. */
export const OLDEST_CLIENT = '2.1.358';
export const PROTOCOL_VERSION = 1;
/** The plugin writes its heartbeat at least this often. */
export const HEARTBEAT_MILLISECONDS = 2_000;
const MISSED_HEARTBEATS = 4;
/** The longest that a request may wait, whatever it says itself. */
export const LONGEST_WAIT_MILLISECONDS = 600_000;

const Mode = z.enum(['suggest', 'automatic', 'manual']);
/** It names two files, so it can hold no path. */
const id = z.string().regex(/^[\w-]{1,64}$/);

export interface PluginFiles {
  folder: string;
  heartbeat: string;
  wishes: string;
  forwarding: string;
  /** Holds `ID.json` for each request. The editor makes it, for its owner alone, and writes into it by renaming. */
  inbox: string;
  /** Holds `ID.json` for each answer. The editor removes a final one, and withdraws a request by removing a `waiting` one. */
  answers: string;
}

/** They lie in the client's own folder for the conversation, which it clears away with the transcript. */
export function pluginFiles(transcriptPath: string): PluginFiles {
  const folder = `${transcriptPath.replace(/\.jsonl$/, '')}/${PLUGIN_NAME}`;
  return {
    folder,
    heartbeat: `${folder}/heartbeat.json`,
    wishes: `${folder}/wishes.json`,
    forwarding: `${folder}/forwarding.json`,
    inbox: `${folder}/inbox`,
    answers: `${folder}/answers`,
  };
}

export const Heartbeat = z.object({
  protocol: count,
  pluginVersion: text,
  clientVersion: text,
  /** New for each start of the client. */
  instance: id,
  at: z.number(),
  /** Why the context cannot be changed in this client. Summaries can still be written. */
  refusal: text.optional(),
  isRunning: z.boolean(),
  advisorMode: Mode,
  window: tokens,
  /** Absent until the client's first reply, and while it has nothing cached. */
  cache: z.object({ expiresAt: z.number(), lifetime: z.enum(['5m', '1h']) }).optional(),
});
export type Heartbeat = z.infer<typeof Heartbeat>;

export function isAlive(heartbeat: Heartbeat, now: number): boolean {
  return heartbeat.protocol === PROTOCOL_VERSION && now - heartbeat.at < HEARTBEAT_MILLISECONDS * MISSED_HEARTBEATS;
}

/** Left behind when the client goes on to another conversation, as it does for /clear, /resume and /branch. */
export const Forwarding = z.object({
  /** Of the heartbeat that has ended. */
  instance: id,
  transcript: text,
});
export type Forwarding = z.infer<typeof Forwarding>;

/** What the user has said in the editor about this conversation. The plugin's own squashes respect it. */
export const Wishes = z.object({
  /** Takes the place of the plugin's own setting. */
  advisorMode: Mode.optional(),
  pins: z.array(z.object({ turn: count, text: text.optional() })),
  dismissed: z.array(Range),
});
export type Wishes = z.infer<typeof Wishes>;

const envelope = {
  id,
  /** From the heartbeat. No other run of the client will carry it out. */
  instance: id,
  /** It is refused if it has not been carried out by then. */
  expiresAt: z.number(),
};

/** `basisOfRequest` of the conversation that was previewed. */
const basis = text;

export const PluginRequest = z.discriminatedUnion('type', [
  // The cuts are applied as they are. A restore names its conclusion by `conclusion: FIRST_TURN`, since ids differ between readers.
  z.object({ type: z.literal('rewrite'), ...envelope, basis, cuts: z.array(Cut).min(1) }),
  z.object({ type: z.literal('undo'), ...envelope, basis }),
  z.object({ type: z.literal('summary'), ...envelope, instruction: text }),
]);
export type PluginRequest = z.infer<typeof PluginRequest>;

export const PluginAnswer = z.discriminatedUnion('state', [
  // It waits for the client's reply to end. Another answer will take this one's place.
  z.object({ state: z.literal('waiting') }),
  z.object({ state: z.literal('applied') }),
  z.object({ state: z.literal('written'), summary: text, usage: Usage.optional() }),
  z.object({ state: z.literal('refused'), problem: text }),
]);
export type PluginAnswer = z.infer<typeof PluginAnswer>;

interface Based {
  turns: readonly { n: number; abandoned: boolean }[];
  conclusions: readonly (Range & { squash: { body: { callId: string }; author: string } })[];
}

/** Equal while the client's context has only grown. Give it the conclusions that the client has, and none that are only laid over it. */
export function basisOfRequest({ turns, conclusions }: Based): string {
  const names = conclusions.map(({ from, to, squash }) => [from, to, squash.author === 'client' || squash.body.callId]);
  return JSON.stringify([names, turns.filter(({ abandoned }) => abandoned).map(({ n }) => n)]);
}
