// What conclusions hold, over ranges of the recorded conversations, and how long they and recall take.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conclusionText } from '../src/compaction/conclusion-text';
import { searchTurns } from '../src/compaction/recall/search-turns';
import { expectConclusion } from '../src/compaction/expected-size';
import { WordIndex } from '../src/compaction/recall/word-index';
import { textOf } from '../src/conversation/blocks';
import type { Conversation } from '../src/conversation/conversation';
import type { Range } from '../src/conversation/parts';
import { rangeTokens } from '../src/conversation/range';
import { resultOf, type Turn } from '../src/conversation/turn';
import { readLog } from '../src/storage/log-file';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import { namesIn, namesOf, neededLater, rangesOf, until, wholeText } from './conclusions/ranges';
import { generateLog } from './generate';
import { draftOfRange, squashesIn } from '../test/support/rewrites';

const SLICE_MS = 10;

class Figures {
  private readonly samples = new Map<string, number[]>();

  add(name: string, value: number | boolean): void {
    if (!this.samples.has(name)) this.samples.set(name, []);
    this.samples.get(name)!.push(Number(value));
  }

  time<Result>(name: string, work: () => Result): Result {
    const start = performance.now();
    const result = work();
    this.add(`${name}, ms`, performance.now() - start);
    return result;
  }

  /** A share for yes-or-no samples, and quantiles for the rest. */
  print(title: string): void {
    console.log(`\n${title}`);
    for (const [name, values] of [...this.samples].sort(([a], [b]) => a.localeCompare(b))) {
      const sorted = values.toSorted((a, b) => a - b);
      const at = (share: number): string => sorted[Math.floor(share * (sorted.length - 1))]!.toFixed(2);
      const hits = values.filter(Boolean).length;
      const figure = values.every((value) => value === 0 || value === 1)
        ? `${((100 * hits) / values.length).toFixed(1)}% (${hits} of ${values.length})`
        : `median ${at(0.5)}, p90 ${at(0.9)}, most ${at(1)} (${values.length} samples)`;
      console.log(`  ${name.padEnd(58)}${figure}`);
    }
  }
}

function filesIn(turns: readonly Turn[], kind: 'read' | 'edit'): Set<string> {
  return new Set(
    turns.flatMap((turn) =>
      turn.kind === 'prompt'
        ? []
        : turn.event.calls
            .filter((call) => call.kind === kind && resultOf(turn, call.id)?.outcome === 'ok')
            .flatMap((call) => (kind === 'read' ? call.reads : call.writes) ?? []),
    ),
  );
}

function measureCopies(turns: readonly Turn[], text: string, figures: Figures): void {
  for (const turn of turns.filter(({ kind }) => kind === 'prompt')) {
    const words = textOf(turn.event.body.content);
    if (words.length <= 8_000) figures.add('conclusion: prompts word for word', text.includes(words));
  }
  for (const path of filesIn(turns, 'edit')) figures.add('conclusion: edited files', text.includes(path));
  for (const path of filesIn(turns, 'read')) figures.add('conclusion: read files', text.includes(path));
}

function measureRange(whole: Conversation, range: Range, figures: Figures): void {
  const past = until(whole, range.to);
  const turns = past.turnsIn(range);
  const draft = draftOfRange(past, range);
  const squash = draft.squash({ summary: draft.digest, author: 'digest' });
  const text = conclusionText(past, squash);
  const keptTokens = squash.keepsPrompt ? past.turn(range.from)!.tokens : 0;
  figures.add('conclusion: % of its range', (100 * (squash.tokens + keptTokens)) / rangeTokens(past, range));
  figures.add('conclusion: expected size over real size', expectConclusion(past, range).tokens / squash.tokens);
  figures.add('conclusion: digests with an invented name', draft.loss(draft.digest).invented.length > 0);
  measureCopies(turns, text, figures);

  if (rangeTokens(past, range) >= 100_000) figures.add('conclusion: characters, from 100K tokens', text.length);

  const held = new Set(namesIn(text));
  for (const [name, around] of neededLater(whole, range)) {
    if (held.has(name)) continue;
    const finds = (query: string): boolean =>
      searchTurns(past, query, { limit: 5 }).some(({ n }) => namesOf(whole.turn(n)!).has(name));
    figures.add('recall of other names: top five, by name', finds(name));
    figures.add('recall of other names: top five, by the words around', finds(around));
  }
}

/** Each recorded /compact summary beside our conclusion of the same turns. */
function measureRecorded(whole: Conversation, figures: Figures): void {
  let from = 1;
  for (const squash of squashesIn(whole)) {
    const range = { from, to: squash.to };
    from = squash.to + 1;
    const past = until(whole, range.to);
    figures.add(
      'ours: characters',
      conclusionText(past, draftOfRange(past, range).squash({ author: 'digest' })).length,
    );
    figures.add('/compact: characters', squash.body.summary.length);
  }
}

function measureDraft(conversation: Conversation, range: Range, name: string, figures: Figures): void {
  const draft = figures.time(`${name}: draft with digest`, () => draftOfRange(conversation, range));
  figures.time(`${name}: loss report`, () => draft.loss(draft.digest));
  figures.time(`${name}: loss report with an invented name`, () => draft.loss(`${draft.digest} madeUpName`));
}

function measureSpeed(whole: Conversation, figures: Figures): void {
  let tokens = 0;
  const last = whole.turns.find((turn) => !turn.abandoned && (tokens += turn.tokens) >= 200_000);
  if (!last) return;
  measureDraft(until(whole, last.n), { from: 1, to: last.n }, '200K range', figures);
  const past = until(whole, last.n);
  figures.time('200K range: first recall query', () => searchTurns(past, 'test fails with an error'));
}

async function measureGenerated(turns: number, path: string): Promise<void> {
  const figures = new Figures();
  generateLog(path, turns, 1);
  const conversation = await readLog(path);
  figures.time('prepare recall: all', () => {
    for (let isDone = false; !isDone;) {
      const deadline = performance.now() + SLICE_MS;
      isDone = figures.time('prepare recall: a slice', () =>
        conversation.reader(WordIndex).catchUp(() => performance.now() > deadline),
      );
    }
  });
  figures.add(
    'prepare recall: index, MB',
    conversation.turns.reduce((sum, turn) => sum + conversation.reader(WordIndex).entriesOf(turn).byteLength, 0) / 1e6,
  );
  for (const turn of conversation.turns.filter(({ n }) => n % (turns / 20) === 0)) {
    const text = wholeText(turn);
    figures.time('recall by name', () => searchTurns(conversation, namesIn(text).at(-1) ?? 'error'));
    figures.time('recall by 16 words', () => searchTurns(conversation, text.match(/\w+/g)!.slice(0, 16).join(' ')));
    figures.time('expected size', () => expectConclusion(conversation, { from: 1, to: turn.n }));
  }
  let tokens = 0;
  const first = conversation.turns.findLast((turn) => (tokens += turn.tokens) >= 200_000)!;
  measureDraft(conversation, { from: first.n, to: turns }, 'last 200K', figures);
  const unread = until(conversation, turns);
  figures.time('all turns: draft with digest', () => draftOfRange(unread, { from: 1, to: turns }));
  figures.print(`A generated log of ${turns.toLocaleString('en')} turns`);
}

async function measureCorpus(files: readonly string[]): Promise<void> {
  const [ranges, recorded, speed] = [new Figures(), new Figures(), new Figures()];
  for (const file of files) {
    const { conversation } = await Transcript.open(file);
    measureSpeed(conversation, speed);
    for (const range of rangesOf(conversation)) measureRange(conversation, range, ranges);
    measureRecorded(conversation, recorded);
  }
  ranges.print('Ranges of recorded conversations');
  recorded.print('Recorded /compact summaries');
  speed.print('Speed on recorded conversations');
}

async function main(): Promise<void> {
  const files = corpusFiles();
  if (files.length > 0) await measureCorpus(files);
  else console.log('No recorded conversations in .cache/corpus/claude-code, so only generated ones are measured.');
  const folder = mkdtempSync(join(tmpdir(), 'squashline-bench-'));
  try {
    for (const turns of [1_000, 10_000]) await measureGenerated(turns, join(folder, `${turns}.log`));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

void main();
