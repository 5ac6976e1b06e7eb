import { expect, vi } from 'vitest';
import { Transcript } from '../../src/transcripts/transcript';
import type { WireRequest } from './claude-code';
import { blocks, callIds } from './plugin-wire';

/** The timeline of the transcript lists the calls of this request, and each label in it names its own turn. */
export function expectTimeline(path: string, request: WireRequest) {
  // A running client writes its transcript a moment after it shows an answer.
  return vi.waitFor(() => compareTimeline(path, request), { timeout: 10_000, interval: 200 });
}

async function compareTimeline(path: string, request: WireRequest) {
  const { conversation, skipped } = await Transcript.open(path);
  expect(skipped).toEqual([]);
  const listed = conversation.context.flatMap((segment) => {
    if (segment.kind === 'conclusion')
      return segment.conclusion.squash.author === 'client' ? [] : segment.conclusion.squash.body.callId;
    const { turn, absorbed } = segment;
    return turn.kind === 'reply' ? turn.event.calls.flatMap(({ id }) => (id === absorbed ? [] : id)) : [];
  });
  // An undo brings the client's summary back as a call.
  expect(listed).toEqual(callIds(request).filter((id) => !String(id).startsWith('compaction_')));

  let last: unknown;
  for (const { type, id, text } of blocks(request)) {
    if (type === 'tool_use') last = id;
    const label = /PostToolBatch[^[]*\[end of turn (\d+)\]/.exec(String(text))?.[1];
    if (label)
      expect(conversation.turn(Number(label))!.event).toMatchObject({
        calls: expect.arrayContaining([expect.objectContaining({ id: last })]),
      });
  }
  return conversation;
}
