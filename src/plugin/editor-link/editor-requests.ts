// Carries out what the editor asks for.

import type { Conversation } from '../../conversation/conversation';
import type { Cut } from '../../conversation/cuts';
import type { HistoryEvent, LogEvent } from '../../conversation/events';
import { covers } from '../../conversation/history';
import { rangeProblem } from '../../conversation/range';
import { basisOfRequest, type PluginAnswer, type PluginRequest, type Wishes } from '../../plugin-protocol';
import { dismissal } from '../../rewrite/commit';
import type { Client } from '../client/claude-client';
import { CLIENTS_OWN, undoEvent } from '../slash-commands';

export const EXPIRED = 'The request waited too long, so it was not carried out. Repeat it.';
const CHANGED = 'The context changed first, so this was not applied. Look again, and repeat it.';

/** The cuts are taken as they were previewed. Only their ids are ours. Throws if they no longer fit. */
export function requestedEvent(
  conversation: Conversation,
  request: Exclude<PluginRequest, { type: 'summary' }>,
  now: number,
): HistoryEvent {
  if (now > request.expiresAt) throw new Error(EXPIRED);
  if (request.basis !== basisOfRequest(conversation)) throw new Error(CHANGED);
  if (request.type === 'undo') return undoEvent(conversation);
  const cuts = request.cuts.map((cut, index): Cut => {
    if (cut.type === 'clear') throw new Error('A running conversation is cleared with /clear in Claude Code.');
    if (cut.type === 'restore') {
      const conclusion = conversation.conclusionAt(cut.conclusion);
      if (!conclusion) throw new Error(CHANGED);
      if (conclusion.squash.author === 'client') throw new Error(CLIENTS_OWN);
      return { type: 'restore', conclusion: conclusion.id };
    }
    const problem = rangeProblem(conversation, cut);
    if (problem) throw new Error(problem);
    return { ...cut, id: conversation.nextId + index };
  });
  return { type: 'rewrite', at: now, cuts };
}

export async function requestedSummary(client: Client, instruction: string): Promise<PluginAnswer> {
  const reply = await client.fork(instruction);
  if (!reply.isAnswered) {
    const problem =
      reply.reason === 'nothing-to-fork'
        ? 'Send any prompt in Claude Code first. After a start or a resume, it cannot write a summary until then.'
        : `Claude Code wrote no summary (${reply.reason}).`;
    return { state: 'refused', problem };
  }
  const { text, usage } = reply;
  const isLong = (await client.usage()).promptCache?.ttl === '1h';
  const written = usage.cache_creation_input_tokens;
  return {
    state: 'written',
    summary: text.trim(),
    usage: {
      input: usage.input_tokens,
      output: usage.output_tokens,
      cacheRead: usage.cache_read_input_tokens,
      cacheWrite5m: isLong ? 0 : written,
      cacheWrite1h: isLong ? written : 0,
    },
  };
}

/** The events that give the conversation the editor's pins and dismissals. */
export function wishedEvents(conversation: Conversation, { pins, dismissed }: Wishes, at: number): LogEvent[] {
  const held = [...conversation.pins.values()];
  const isSame = (a: Wishes['pins'][number], b: typeof a): boolean => a.turn === b.turn && a.text === b.text;
  return [
    ...held
      .filter((pin) => !pins.some((each) => isSame(each, pin)))
      .map(({ id }): LogEvent => ({ type: 'unpin', at, id })),
    ...pins
      .filter((pin) => conversation.turn(pin.turn) && !held.some((each) => isSame(each, pin)))
      .map((pin, index): LogEvent => ({ type: 'pin', at, id: conversation.nextId + index, ...pin })),
    ...dismissed
      .filter((range) => conversation.turn(range.to) && !conversation.dismissed.some((each) => covers(each, range)))
      .map((range) => dismissal(range, at)),
  ];
}
