// What the sidebar asks for when a row opens.

import { roleOf } from '../../activity/roles';
import { isOrphan } from '../../compaction/inheritance';
import { recordsIn } from '../../compaction/ledger/replies';
import { proseOf, reasoningOf, textOf, type ToolUseBlock, type UserBlock } from '../../conversation/blocks';
import { promptsOf } from '../../conversation/kept-prompt';
import { resultOf } from '../../conversation/turn';
import { restoreForecast } from '../../open/changes';
import type { OpenConversation } from '../../open/open-conversation';
import { runInSlices } from '../../storage/pace';
import type { ConclusionBody, TurnBody } from '../../views';

/** The sidebar is no place for more; recall and export have the whole. */
const LONGEST_SHOWN = 100_000;

export function turnBody({ conversation, log }: OpenConversation, n: number): TurnBody {
  const turn = conversation.turn(n);
  if (!turn) throw new Error(`There is no turn ${n}.`);
  const text = shown(proseOf(turn.event.body.content));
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
        said: result?.body.said?.map(({ words }) => shown(words)),
        path: call?.writes?.[0] ?? call?.reads?.[0],
        hasSubagent: log.subagentOf?.(n, block.id) ? (true as const) : undefined,
      };
    });
  return {
    text,
    notes,
    thinking: shown(reasoningOf(content)),
    images: turn.results.flatMap(({ body }) => imagesIn(body.content)),
    calls,
  };
}

export async function conclusionBody(open: OpenConversation, id: number): Promise<ConclusionBody> {
  const conclusion = open.conversation.conclusions.find((each) => each.id === id);
  if (!conclusion) throw new Error('That conclusion is no longer in the context.');
  const { squash } = conclusion;
  const draft = isOrphan(open.conversation, squash) ? undefined : await runInSlices(open.drafts.of(conclusion));
  return {
    summary: squash.body.summary,
    prompts: promptsOf(open.conversation, squash),
    ledger: squash.body.ledger,
    original: draft && { loss: draft.lossOf(squash), restore: restoreForecast(open, id) },
  };
}

function inputOf({ name: tool, input }: ToolUseBlock): string {
  const items = !roleOf(tool)
    ? []
    : [
        ...recordsIn(input['todos']).map(
          ({ status, content }) =>
            `[${status === 'completed' ? 'x' : status === 'in_progress' ? '>' : ' '}] ${String(content)}`,
        ),
        ...recordsIn(input['questions']).flatMap(({ question, options }) => [
          String(question),
          ...recordsIn(options).map(({ label, description }) => `- ${[label, description].filter(Boolean).join(': ')}`),
        ]),
      ];
  if (items.length > 0) return items.join('\n');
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
