// What the sidebar asks for when a row opens or a range is selected.

import { forecastRewrite, forecastSquash } from '../../cache/forecast';
import { expectConclusion } from '../../compaction/size';
import type { LossReport } from '../../compaction/types';
import { textOf, type ToolUseBlock, type UserBlock } from '../../conversation/blocks';
import { promptsOf, sizeWithPrompt } from '../../conversation/conclusion';
import type { Range } from '../../conversation/events';
import type { Conclusion } from '../../conversation/history';
import { rangeProblem, rangeTokens, snapRange } from '../../conversation/range';
import { resultOf } from '../../conversation/turn';
import type { ConclusionBody, SelectionView, TurnBody } from '../../protocol';
import { Transcript } from '../../transcripts/transcript';
import type { OpenConversation } from '../open-conversation';

/** The sidebar is no place for more; recall and export have the whole. */
const LONGEST_SHOWN = 100_000;

const losses = new WeakMap<Conclusion, LossReport>();

export function turnBody({ conversation, journal }: OpenConversation, n: number): TurnBody {
  const turn = conversation.turn(n);
  if (!turn) throw new Error(`There is no turn ${n}.`);
  const text = shown(textOf(turn.event.body.content));
  const notes = turn.notes.map((note) => shown(note.body.text));
  if (turn.kind === 'prompt')
    return { text, notes, thinking: '', images: imagesIn(turn.event.body.content), calls: [] };

  const { content } = turn.event.body;
  const calls = content
    .filter((block) => block.type === 'tool_use')
    .map((block) => {
      const call = turn.event.calls.find(({ id }) => id === block.id);
      const result = resultOf(turn, block.id);
      return {
        tool: block.name,
        input: shown(inputOf(block)),
        output: result && shown(result.body.whole ?? textOf(result.body.content)),
        path: call?.writes?.[0] ?? call?.reads?.[0],
        hasSubagent: journal instanceof Transcript && journal.subagentOf(n, block.id) ? (true as const) : undefined,
      };
    });
  const thinking = content.flatMap((block) => (block.type === 'thinking' && block.thinking ? [block.thinking] : []));
  return {
    text,
    notes,
    thinking: shown(thinking.join('\n\n')),
    images: turn.results.flatMap(({ body }) => imagesIn(body.content)),
    calls,
  };
}

export async function conclusionBody(open: OpenConversation, id: number): Promise<ConclusionBody> {
  const conclusion = open.conversation.conclusions.find((each) => each.id === id);
  if (!conclusion) throw new Error('That conclusion is no longer in the context.');
  const { event } = conclusion;
  const at = open.now();
  const loss = losses.get(conclusion) ?? (await open.draftInSlices(conclusion)).lossOf(event);
  losses.set(conclusion, loss);
  return {
    summary: event.body.summary,
    prompts: promptsOf(open.conversation, event),
    ledger: event.body.ledger,
    loss,
    restore: forecastRewrite(open.cache, [{ type: 'restore', at, conclusion: id }], at),
  };
}

export function selectionOf(open: OpenConversation, asked: Range): SelectionView {
  const { conversation } = open;
  const range = snapRange(conversation, asked) ?? asked;
  const problem = rangeProblem(conversation, range);
  if (problem) return { range, problem };
  const expected = expectConclusion(conversation, range);
  return {
    range,
    tokens: rangeTokens(conversation, range),
    conclusionTokens: sizeWithPrompt(conversation, { from: range.from, ...expected }),
    forecast: forecastSquash(open.cache, range, expected, open.now()),
  };
}

function inputOf({ input }: ToolUseBlock): string {
  const fields = Object.entries(input).map(
    ([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)] as const,
  );
  if (fields.length === 1) return fields[0]![1];
  return fields.map(([name, value]) => `${name}:${value.includes('\n') ? '\n' : ' '}${value}`).join('\n');
}

function imagesIn(blocks: UserBlock[]): string[] {
  return blocks.flatMap((block) =>
    block.type === 'image' ? [`data:${block.source.media_type};base64,${block.source.data}`] : [],
  );
}

function shown(text: string): string {
  return text.length <= LONGEST_SHOWN
    ? text
    : `${text.slice(0, LONGEST_SHOWN)}\n… Export the conversation to read the rest.`;
}
