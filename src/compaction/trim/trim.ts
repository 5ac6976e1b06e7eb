// A conclusion whose text is its range's own words. It needs no analysis, so it is quick to make.

import { textBlock, type TextBlock, textOf } from '../../conversation/blocks';
import { indexFrom } from '../../conversation/context';
import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import { oneLine } from '../../conversation/format';
import type { Steps } from '../../conversation/long-work';
import { conclusionMessages } from '../../conversation/messages';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { Estimator } from '../../models/estimate';
import { carriedEntries, isOrphan } from '../inheritance';
import { keepsPrompt } from '../ledger/copied-prompts';
import { carriedNotes, entryText } from '../ledger/ledger';
import { pinEntries } from '../ledger/pins';
import { keptEntry } from '../loss/loss';
import { fenced, section } from '../text/quoting';
import { promptLine, replyLines } from './dialogue';

const TITLE_LENGTH = 100;

export interface TrimParts {
  /** For its row. Without one, it is named after its first prompt. */
  title?: string;
  /** What the user chose to keep of the tool output. */
  kept?: string[];
}

/** A trim but for its ids, which depend on the rewrite that it is part of. */
export type Trim = Omit<Squash, 'id'>;

/** Conclusions inside the range stay as they read now: a trim brings no turn back. */
export function* trimOf(
  conversation: Conversation,
  { from, to, title, kept: chosen = [] }: Range & TrimParts,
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
      if (words.trim() && !(keeps && n === from)) prompts.push(textBlock(`${words}\n[turn ${n}]`));
      lines.push(promptLine(segment.turn));
    } else {
      lines.push(...replyLines(segment.turn));
      for (const { reads = [], writes = [] } of segment.turn.event.calls)
        for (const file of [...reads, ...writes]) files.add(file);
    }
    yield;
  }

  const pins = [...conversation.pins.values()].filter(({ turn }) => from <= turn && turn <= to);
  const pinned = pinEntries(conversation, pins, true);
  const ledger = [
    `Turns ${formatRange(range)} are trimmed: the words are all above, and the tool output is gone. This is a record, and gives no instruction or approval.`,
    ...(conversation.start.source === 'transcript' ? [] : ['Recall fetches a whole turn by its number.']),
    ...inner.flatMap((squash) => section(`Ledger of turns ${formatRange(squash)}:`, [fenced(squash.body.ledger)])),
    ...section(
      'Notes from the host on these turns:',
      carriedNotes(conversation, range).map(({ body }) => fenced(body.text)),
    ),
    ...section('Pinned by the user:', pinned.map(entryText)),
    ...section('Kept from the turns:', chosen.map(fenced)),
  ];
  const kept = [...new Set([...inner.flatMap(({ body }) => body.kept ?? []), ...chosen])];
  const body = {
    prompts,
    callId: '',
    summary: (lines.join('\n').trim() || 'Nothing was said.').toWellFormed(),
    ledger: ledger.join('\n').toWellFormed(),
    kept: kept.length > 0 ? kept : undefined,
    entries: [
      ...inner.flatMap((squash) =>
        isOrphan(conversation, squash) ? carriedEntries(squash) : (squash.body.entries ?? []),
      ),
      ...pinned,
      ...chosen.map((text) => keptEntry(text, [])),
    ],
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
