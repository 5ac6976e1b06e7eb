// Walks one script past one policy. The rules here are the same for all of them.

import { roleOf } from '../activity/roles';
import type { ReplyEvent, RequestEvent, ToolResultEvent } from '../conversation/events';
import type { Call, Range } from '../conversation/parts';
import type { Bill } from './policy-bill';
import type { Content, Script } from './script';

const REREAD_OUTPUT_TOKENS = 100;

interface FileInContext {
  /** The last turn that read or wrote it. */
  turn: number;
  /** What reading it again would add. */
  tokens: number;
}

/** One policy's way through one script. */
export interface Playthrough {
  script: Script;
  bill: Bill;
  /** Oldest first. */
  files: Map<string, FileInContext>;
  countSquash(range?: Range): void;
}

/** A policy in one conversation. It learns of each event only when that event's time has come. */
export interface Player {
  readonly contextTokens: number;
  /** Does whatever falls due before `until`, without acting on how far off that is. */
  wait(until: number): void;
  add(content: Content): void;
  /** Compacts if it wants to, then pays for the agent's request. */
  request(recorded: RequestEvent): void;
  holds(path: string, turn: number): boolean;
}

/** `pause` is awaited before each request. */
export async function play(
  script: Script,
  bill: Bill,
  makePlayer: (run: Playthrough) => Player,
  pause?: () => Promise<void>,
): Promise<void> {
  const files = new Map<string, FileInContext>();
  let reply: ReplyEvent | undefined;
  let lastTurn = 0;
  const countSquash = (range?: Range): void =>
    bill.countSquash(
      script.work.blockerAt(range?.to ?? lastTurn) !== undefined,
      range && { file: script.file, at: lastTurn, from: range.from, to: range.to },
    );
  const player = makePlayer({ script, bill, files, countSquash });

  const touch = (path: string, file: FileInContext): void => {
    files.delete(path);
    files.set(path, file);
  };

  /** The content joins the editing turn, and is written with it. */
  const reread = ({ calls, turn }: ReplyEvent): number => {
    let added = 0;
    for (const path of calls.flatMap(editedBy)) {
      const file = files.get(path);
      if (!file || file.turn === turn || player.holds(path, file.turn)) continue;
      added += file.tokens;
      bill.charge('reread', { cacheRead: player.contextTokens + added, output: REREAD_OUTPUT_TOKENS });
      touch(path, { turn, tokens: file.tokens });
    }
    return added;
  };

  const noteFiles = ({ turn, callId, outcome, tokens }: ToolResultEvent): void => {
    const call = reply?.calls.find(({ id }) => id === callId);
    if (!reply || !call || outcome !== 'ok') return;
    if (call.kind === 'read')
      for (const path of call.reads ?? []) touch(path, { turn, tokens: Math.round(tokens / call.reads!.length) });
    const written = Math.round(reply.tokens / reply.calls.length);
    for (const path of editedBy(call)) {
      const isWhole = roleOf(call.tool) === 'write';
      touch(path, { turn, tokens: isWhole ? written : (files.get(path)?.tokens ?? written) });
    }
  };

  for (const event of script.events) {
    bill.isMuted = script.repeated.has(event);
    player.wait(event.at);
    if (event.type === 'request') {
      if (pause) await pause();
      player.request(event);
      bill.countRequest(player.contextTokens);
      continue;
    }
    lastTurn = Math.max(lastTurn, event.turn);
    if (event.type === 'toolResult') noteFiles(event);
    if (event.type === 'reply') reply = event;
    player.add(event.type === 'reply' ? { ...event, tokens: event.tokens + reread(event) } : event);
  }
}

function editedBy({ kind, writes = [] }: Call): string[] {
  return kind === 'edit' ? writes : [];
}
