// The cache model against recorded bills and the stand-in's, and its picture of pauses against recorded ones.

import { CacheModel } from '../src/cache/cache-model';
import { Catalog } from '../src/models/catalog';
import { LIFETIMES, MINUTE, RENEWALS } from '../src/cache/entries';
import { chanceOfSilence } from '../src/cache/pause-odds';
import { Conversation } from '../src/conversation/conversation';
import type { RequestEvent } from '../src/conversation/events';
import { promptSize } from '../src/conversation/parts';
import { Transcript } from '../src/transcripts/transcript';
import { errorOf, trials } from '../test/cache/trials';
import { corpusFiles } from '../test/support/corpus';

const TRIALS = 1_000;

interface Prediction {
  isCold: boolean;
  byModel: boolean;
  byTime: boolean;
}

function percent(part: number, whole: number): string {
  return `${((100 * part) / whole).toFixed(1)}%`;
}

/** A request is cold when it reads less than half of the prompt before it. Each is predicted from earlier events alone. */
function predictions(recorded: Conversation): Prediction[] {
  const conversation = new Conversation(recorded.start);
  const cache = new CacheModel(conversation, new Catalog());
  const made: Prediction[] = [];
  let previous: RequestEvent | undefined;
  for (const event of recorded.events.slice(1)) {
    if (event.type === 'request') {
      if (previous) {
        const half = promptSize(previous.usage) / 2;
        made.push({
          isCold: event.usage.cacheRead < half,
          byModel: (cache.longest(event.at)?.tokens ?? 0) < half,
          byTime: event.at - previous.at >= LIFETIMES[previous.markers.at(-1)?.lifetime ?? '5m'],
        });
      }
      previous = event;
    }
    conversation.apply(event);
  }
  return made;
}

function scores(all: Prediction[], by: 'byModel' | 'byTime'): Record<string, unknown> {
  const count = (test: (each: Prediction) => boolean): number => all.filter(test).length;
  const found = count((each) => each[by] && each.isCold);
  const cold = count((each) => each.isCold);
  const right = percent(
    count((each) => each[by] === each.isCold),
    all.length,
  );
  return {
    requests: all.length,
    cold,
    right,
    precision: percent(
      found,
      count((each) => each[by]),
    ),
    recall: percent(found, cold),
  };
}

/** The silence after a conversation's last request never ends. */
function silences({ events }: Conversation): number[] {
  const times = events.filter(({ type }) => type === 'request').map(({ at }) => at);
  return times.map((at, index) => (times[index + 1] ?? Infinity) - at);
}

async function onRecordings(files: string[]): Promise<void> {
  const conversations = await Promise.all(files.map(async (file) => (await Transcript.open(file)).conversation));
  const all = conversations.flatMap(predictions);
  console.table({ 'cache model': scores(all, 'byModel'), 'elapsed time alone': scores(all, 'byTime') });

  const gaps = conversations.flatMap(silences);
  console.table(
    [5, 10, 20, 30, 60, 120].map((minutes) => ({
      'silence over (minutes)': minutes,
      recorded: percent(gaps.filter((gap) => gap > minutes * MINUTE).length, gaps.length),
      assumed: percent(chanceOfSilence(minutes * MINUTE), 1),
    })),
  );
}

console.table(
  RENEWALS.map((renewal) => {
    const errors = trials(renewal, TRIALS, 1).map(errorOf);
    const within = errors.filter((error) => error <= 0.02).length;
    return { renewal, trials: TRIALS, 'within 2%': within, 'largest error': percent(Math.max(...errors), 1) };
  }),
);
const files = corpusFiles();
if (files.length > 0) void onRecordings(files);
else console.log('The rest needs recorded conversations in .cache/corpus/claude-code.');
