// Replays the recorded conversations under every policy, and scores the advisor against the model-labelled ones.

import { basename } from 'node:path';
import { Catalog } from '../src/models/catalog';
import type { Conversation } from '../src/conversation/conversation';
import type { RequestEvent } from '../src/conversation/events';
import { isAnswer } from '../src/conversation/turn';
import { Bill } from '../src/replay/policy-bill';
import { play } from '../src/replay/play';
import { Product, PRODUCT_POLICIES } from '../src/replay/product';
import { type Recording, replay, REPLAY_MODEL } from '../src/replay/replay';
import { type Script, scriptOf } from '../src/replay/script';
import { DEFAULT_TOOL_CALL_LIMIT } from '../src/strategy/advisor';
import type { Blocker, Trigger } from '../src/strategy/advice';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import labelled from './labels/model-labelled.json';

type Stretch<Label> = [from: number, to: number, label: Label];

interface Labels {
  /** Labelled apart from the rules, which were never tuned on it. */
  heldBack: boolean;
  turns: number;
  prompts: number[];
  /** A squash would be natural after any of these turns. */
  boundaries: Stretch<Trigger>[];
  blocked: Stretch<Blocker>[];
}

const LARGE_TOKENS = 20_000;
const catalog = new Catalog();

/** Counts how often something held, by row and column. */
class Shares {
  private readonly rows = new Map<string, Map<string, [hits: number, all: number]>>();

  add(rows: string[], column: string, holds: boolean): void {
    for (const name of rows) {
      const row = this.rows.get(name) ?? new Map<string, [number, number]>();
      const [hits, all] = row.get(column) ?? [0, 0];
      this.rows.set(name, row.set(column, [hits + Number(holds), all + 1]));
    }
  }

  print(title: string): void {
    const cell = ([column, [hits, all]]: [string, [number, number]]): string[] => [
      column,
      `${hits}/${all} ${Math.round((100 * hits) / all)}%`,
    ];
    console.log(title);
    const rows = [...this.rows].toSorted(([a], [b]) => a.localeCompare(b));
    console.table(Object.fromEntries(rows.map(([name, row]) => [name, Object.fromEntries([...row].map(cell))])));
  }
}

/** Every suggestion that a user who takes them all would see, at the turn when it first shows. */
async function suggestionsIn(script: Script): Promise<{ turn: number; trigger: Trigger }[]> {
  const seen = new Map<string, { turn: number; trigger: Trigger }>();
  class Watched extends Product {
    override wait(until: number): void {
      if (isAnswer(this.engine.conversation.turns.at(-1))) this.look();
      super.wait(until);
    }

    override request(recorded: RequestEvent): void {
      this.look();
      super.request(recorded);
    }

    private look(): void {
      const { advisor, conversation } = this.engine;
      const { suggestion } = advisor.suggest(this.engine.now(), { toolCallLimit: DEFAULT_TOOL_CALL_LIMIT });
      const key = `${suggestion?.to} ${suggestion?.trigger}`;
      if (suggestion && !seen.has(key)) seen.set(key, { turn: conversation.turns.length, trigger: suggestion.trigger });
    }
  }
  const rules = PRODUCT_POLICIES['squashline-suggest']!;
  await play(script, new Bill(catalog, REPLAY_MODEL), (run) => new Watched(rules, run, catalog, 'stayWarm'));
  return [...seen.values()];
}

async function score(conversations: Map<string, Conversation>): Promise<void> {
  const [suggested, found, held] = [new Shares(), new Shares(), new Shares()];
  const holds = ([from, to]: Stretch<string>, turn: number): boolean => from <= turn && turn <= to;
  for (const [name, labels] of Object.entries(labelled as unknown as Record<string, Labels>)) {
    const conversation = conversations.get(name)!;
    const prompts = conversation.turns.filter(({ kind, abandoned }) => kind === 'prompt' && !abandoned);
    if (conversation.turns.length !== labels.turns || prompts.map(({ n }) => n).join() !== labels.prompts.join())
      throw new Error(`The turns of ${name} are not numbered as they were when it was labelled.`);
    const script = scriptOf(conversation, REPLAY_MODEL);
    const suggestions = await suggestionsIn(script);
    const set = labels.heldBack ? 'held out' : 'tuned on';
    const rowsOf = (label: string): string[] => [set, `${set}: ${label}`];

    for (const { turn, trigger } of suggestions) {
      suggested.add(
        rowsOf(trigger),
        'on a boundary',
        labels.boundaries.some((each) => holds(each, turn)),
      );
      suggested.add(
        rowsOf(trigger),
        'in a blocked stretch',
        labels.blocked.some((each) => holds(each, turn)),
      );
    }
    labels.boundaries.forEach((boundary, index) => {
      const closed = conversation.turnsIn({ from: (labels.boundaries[index - 1]?.[1] ?? 0) + 1, to: boundary[1] });
      if (closed.reduce((sum, { tokens }) => sum + tokens, 0) < LARGE_TOKENS) return;
      const rows = rowsOf(boundary[2]);
      found.add(
        rows,
        'seen',
        script.work.boundaries.some(({ turn }) => holds(boundary, turn)),
      );
      found.add(
        rows,
        'suggested',
        suggestions.some(({ turn }) => holds(boundary, turn)),
      );
    });
    for (const [from, to, blocker] of labels.blocked) {
      for (let turn = from; turn <= to; turn++) {
        held.add(rowsOf(blocker), 'any blocker', script.work.blockerAt(turn) !== undefined);
        held.add(rowsOf(blocker), 'the same blocker', script.work.blockerAt(turn) === blocker);
      }
    }
  }
  suggested.print('Suggestions, by trigger');
  found.print('Labelled boundaries that close 20K tokens or more');
  held.print('Turns in labelled blocked stretches');
}

async function compare(conversations: Recording[]): Promise<void> {
  const started = process.cpuUsage();
  const report = await replay(conversations, { catalog });
  const seconds = process.cpuUsage(started).user / 1e6;
  const expiring = await replay(conversations, { catalog, policies: ['squashline'], renewal: 'expire' });
  const policies = { ...report.policies, 'squashline, if old entries expire': expiring.policies['squashline']! };
  const never = report.policies['never']!.contextCost;
  const rows = Object.entries(policies).map(([name, { contextCost, costs: _costs, cuts: _cuts, ...counts }]) => [
    name,
    { dollars: Number(contextCost.toFixed(1)), againstNever: Number((contextCost / never).toFixed(3)), ...counts },
  ]);
  console.log(
    `${report.conversations} conversations, ${report.requests} requests, ${seconds.toFixed(1)} s of CPU time`,
  );
  console.log(`The agent's output costs $${report.outputCost.toFixed(1)} under every policy.`);
  console.table(Object.fromEntries(rows));
  console.log('The parts of squashline:', report.policies['squashline']!.costs);
}

async function main(): Promise<void> {
  const conversations = new Map<string, Conversation>();
  for (const path of corpusFiles())
    conversations.set(basename(path, '.jsonl'), (await Transcript.open(path)).conversation);
  if (conversations.size === 0) return console.log('This benchmark needs the recorded conversations in .cache/corpus.');
  await compare([...conversations].map(([path, conversation]) => ({ path, conversation })));
  await score(conversations);
}

void main();
