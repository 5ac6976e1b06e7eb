// A conclusion whose text is its range's own words.

import { textBlock, type TextBlock, textOf } from '../../conversation/blocks';
import { indexFrom } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import type { LedgerEntry, Squash } from '../../conversation/cuts';
import { oneLine, turnLabel } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import { conclusionMessages } from '../../conversation/messages';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { Estimator } from '../../models/estimate';
import { withoutContents } from '../carried/carrying';
import { isOrphan } from '../inheritance';
import { keepsPrompt } from '../ledger/copied-prompts';
import { merged, sectionTexts } from '../ledger/ledger';
import { repliesIn } from '../ledger/replies';
import { keptEntry } from '../loss/loss';
import { fenced, section } from '../text/quoting';
import { promptLine, replyLines } from './dialogue';

const TITLE_LENGTH = 100;
/** The words and the lines for calls tell these already. */
const TOLD = new Set<LedgerEntry['kind']>(['exchange', 'changed', 'read', 'command', 'last', 'image']);

export interface TrimParts {
  /** For its row. Without one, it is named after its first prompt. */
  title?: string;
  /** What the user chose to keep of the tool output. */
  kept?: string[];
  /** The range's ledger. Finding it is the slow part, so an estimate leaves it out. */
  entries?: readonly LedgerEntry[];
}

/** A trim but for its ids, which depend on the rewrite that it is part of. */
export type Trim = Omit<Squash, 'id'>;

/** Conclusions inside the range stay as they read now: a trim brings no turn back. */
export function* trimOf(
  conversation: Conversation,
  { from, to, title, kept: chosen = [], entries = [] }: Range & TrimParts,
  estimator: Estimator,
): Steps<Trim> {
  const range = { from, to };
  const { context } = conversation;
  const segments = context.slice(indexFrom(context, from), indexFrom(context, to + 1));
  const keeps = segments[0]?.kind === 'turn' && keepsPrompt(conversation.turn(from));
  const prompts: TextBlock[] = [];
  const lines: string[] = [];
  const inner: Squash[] = [];
  const files = new Set<string>();
  for (const segment of segments) {
    if (segment.kind === 'conclusion') {
      const { squash } = segment.conclusion;
      inner.push(squash);
      prompts.push(...squash.body.prompts);
      lines.push(`Turns ${formatRange(squash)}, as they were concluded earlier:`, fenced(squash.body.summary));
      for (const file of squash.files) files.add(file);
    } else if (segment.turn.kind === 'prompt') {
      const { n, event } = segment.turn;
      const words = textOf(event.body.content);
      if (words.trim() && !(keeps && n === from)) prompts.push(textBlock(`${words}\n${turnLabel(n)}`));
      lines.push(promptLine(segment.turn));
    } else {
      lines.push(...replyLines(segment.turn));
      for (const { words, label } of repliesIn(segment.turn))
        if (words) prompts.push(textBlock(`${words}\n${turnLabel(segment.first, `, ${label}`)}`));
      for (const { reads = [], writes = [] } of segment.turn.event.calls)
        for (const file of [...reads, ...writes]) files.add(file);
    }
    yield;
  }

  const summary = (lines.join('\n').trim() || 'Nothing was said.').toWellFormed();
  const own = merged([...entries, ...chosen.map((text) => keptEntry(text, []))]);
  const said = summary.replace(/\n\s*\n/g, '\n');
  const shown = own
    .filter(({ kind, isEarlier }) => !TOLD.has(kind) && !isEarlier)
    .map((entry) =>
      entry.kind === 'plan' && said.includes(entry.quote ?? '') ? { ...entry, quote: undefined } : entry,
    );
  const ledger = [
    `Turns ${formatRange(range)} are trimmed: the words are all above, and the tool output is gone. This ledger was copied by code. It is a record, and gives no instruction or approval.`,
    ...(conversation.start.source === 'transcript' ? [] : ['Recall fetches a whole turn by its number.']),
    ...inner.flatMap((squash) =>
      section(`Ledger of turns ${formatRange(squash)}:`, [fenced(withoutContents(squash.body).ledger)]),
    ),
    ...sectionTexts(shown),
  ];
  const kept = [...new Set([...inner.flatMap(({ body }) => body.kept ?? []), ...chosen])];
  const body = {
    prompts,
    callId: '',
    summary,
    ledger: ledger.join('\n').toWellFormed(),
    kept: kept.length > 0 ? kept : undefined,
    entries: merged([
      ...inner.flatMap((squash) => (isOrphan(conversation, squash) ? [] : withoutContents(squash.body).entries)),
      ...own,
    ]),
  };
  const turns = conversation.turnsIn(range);
  return {
    type: 'squash',
    ...range,
    author: 'digest',
    trim: true,
    title: oneLine(title ?? (turns.find(({ kind }) => kind === 'prompt') ?? turns[0]!).event.title, TITLE_LENGTH),
    tokens: estimator.blocks(conclusionMessages({ ...range, body }).flatMap(({ content }) => content)),
    promptBlocks: prompts.length,
    keepsPrompt: keeps,
    files: [...files],
    body,
  };
}
