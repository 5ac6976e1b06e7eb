// Scores the advisor's cuts against model-labelled pieces of work, and prices every policy on the first corpus.
// `--held-out` scores the conversations that no rule was tuned on, and `--scores` leaves out the table of policies.

import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { Catalog } from '../src/models/catalog';
import type { Range } from '../src/conversation/parts';
import { Bill } from '../src/replay/policy-bill';
import { play } from '../src/replay/play';
import { Product, PRODUCT_POLICIES } from '../src/replay/product';
import { type Recording, replay, REPLAY_MODEL } from '../src/replay/replay';
import { scriptOf } from '../src/replay/script';
import { DEFAULT_TOOL_CALL_LIMIT } from '../src/strategy/advisor';
import { Episodes } from '../src/strategy/episodes/episodes';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import { coverage, type Cut, isEarly, isOverBrokenCheck, type Labels } from './timing';

const catalog = new Catalog();
const share = (part: number, whole: number): string => `${Math.round((100 * part) / whole)}%`;
const outOf = (part: number, whole: number): string => `${part} of ${whole} (${share(part, whole)})`;

/** What the sidebar shows beside automatic mode, each at the turn when it first shows. */
async function suggestionsIn({ path, conversation }: Recording): Promise<Cut[]> {
  const seen = new Map<string, Cut>();
  class Watched extends Product {
    override wait(until: number): void {
      const { advisor, conversation: played } = this.engine;
      const { suggestion } = advisor.suggest(this.engine.now(), { toolCallLimit: DEFAULT_TOOL_CALL_LIMIT });
      const key = `${suggestion?.from} ${suggestion?.trigger === 'manyCalls' || suggestion?.to}`;
      if (suggestion && !seen.has(key)) seen.set(key, { ...suggestion, at: played.turns.length });
      super.wait(until);
    }
  }
  const script = scriptOf(conversation, REPLAY_MODEL, path, new Set());
  const rules = PRODUCT_POLICIES['squashline']!;
  await play(script, new Bill(catalog, REPLAY_MODEL), (run) => new Watched(rules, run, catalog, 'stayWarm'));
  return [...seen.values()];
}

async function score(set: string): Promise<void> {
  const file = join(import.meta.dirname, 'labels', `${set}.json`);
  const labelled: Record<string, Labels> = JSON.parse(readFileSync(file, 'utf8'));
  const nameOf = (path: string): string => basename(path, '.jsonl');
  const paths = [...corpusFiles(), ...corpusFiles('claude-code-more')].filter((path) => nameOf(path) in labelled);
  const recordings = await Promise.all(paths.map((path) => Transcript.open(path)));
  const { policies } = await replay(recordings, { catalog, policies: ['never', 'threshold-100k', 'squashline'] });

  const counts = { cuts: 0, early: 0, broken: 0, suggestions: 0, earlySuggestions: 0 };
  const covered = new Map<string, { part: number; whole: number }>();
  for (const recording of recordings) {
    const { path, conversation } = recording;
    const { turns, pieces } = labelled[nameOf(path)]!;
    if (conversation.turns.length !== turns)
      throw new Error(`The turns of ${nameOf(path)} are not numbered as they were when it was labelled.`);
    const cuts = policies['squashline']!.cuts!.filter((cut) => cut.file === path);
    const suggestions = await suggestionsIn(recording);
    counts.cuts += cuts.length;
    counts.early += cuts.filter((cut) => isEarly(cut, pieces)).length;
    counts.broken += cuts.filter((cut) => isOverBrokenCheck(cut, pieces, conversation)).length;
    counts.suggestions += suggestions.length;
    counts.earlySuggestions += suggestions.filter((cut) => isEarly(cut, pieces)).length;
    const cover = (name: string, parts: readonly Range[], by: Cut[]): void => {
      const [sum, more] = [covered.get(name) ?? { part: 0, whole: 0 }, coverage(parts, by, conversation)];
      covered.set(name, { part: sum.part + more.part, whole: sum.whole + more.whole });
    };
    cover('episodes squashed or suggested', conversation.reader(Episodes).all, [...cuts, ...suggestions]);
    cover('labelled pieces squashed or suggested', pieces, [...cuts, ...suggestions]);
    cover('labelled pieces squashed', pieces, cuts);
  }

  console.log(`The ${set} set, ${recordings.length} conversations`);
  console.log(`Early automatic cuts: ${outOf(counts.early, counts.cuts)}`);
  console.log(`Automatic cuts while a check that the work broke is failing: ${counts.broken}`);
  console.log(`Early suggestions, were each taken at once: ${outOf(counts.earlySuggestions, counts.suggestions)}`);
  for (const [name, { part, whole }] of covered)
    console.log(`Tokens of ${name} by the end of the next: ${share(part, whole)}`);
  for (const name of ['squashline', 'threshold-100k']) {
    const { contextCost, rereads } = policies[name]!;
    console.log(`${name}: ${(contextCost / policies['never']!.contextCost).toFixed(3)} of never, ${rereads} re-reads`);
  }
}

async function compare(): Promise<void> {
  const recordings = await Promise.all(corpusFiles().map((path) => Transcript.open(path)));
  const started = process.cpuUsage();
  const report = await replay(recordings, { catalog });
  const seconds = process.cpuUsage(started).user / 1e6;
  const expiring = await replay(recordings, { catalog, policies: ['squashline'], renewal: 'expire' });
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
  const { values } = parseArgs({ options: { 'held-out': { type: 'boolean' }, scores: { type: 'boolean' } } });
  if (corpusFiles().length === 0)
    return console.log('This benchmark needs the recorded conversations in .cache/corpus.');
  await score(values['held-out'] ? 'held-out' : 'tuning');
  if (!values.scores) await compare();
}

void main();
