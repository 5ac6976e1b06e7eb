// Prices and limits from Anthropic's documentation, as of 2027-01-02. The Models API gives no prices.
// The 5.6 models' cache prices and minimum are taken over from 5.5, whose token prices they share.

import type { Effort } from '../conversation/parts';

/** Dollars per million tokens. */
export interface Prices {
  input: number;
  output: number;
  cacheWrite5m: number;
  cacheWrite1h: number;
  cacheRead: number;
}

export interface ModelInfo {
  id: string;
  name: string;
  window: number;
  maxOutput: number;
  /** A shorter prefix is not cached. */
  minCached: number;
  prices?: Prices;
  /** What every token costs once the prompt is longer than `above`. */
  longPrompt?: { above: number; prices: Prices };
  adaptiveThinking: boolean;
  efforts: Effort[];
  defaultEffort?: Effort;
  /** Priced for the sake of transcripts, and not offered for a conversation. */
  hidden?: boolean;
}

export const EFFORTS: Effort[] = ['low', 'medium', 'high', 'xhigh', 'max'];

/** A limit on output that is safe to ask for where the true one is in doubt. */
export const MODEST_OUTPUT = 64_000;

/** What a model that is not listed is taken to be, until the Models API says otherwise. */
export const TYPICAL = {
  window: 1_000_000,
  maxOutput: MODEST_OUTPUT,
  minCached: 512,
  adaptiveThinking: true,
  efforts: EFFORTS,
};

const MEDIUM = { defaultEffort: 'medium' } as const;
const NO_XHIGH = { efforts: EFFORTS.filter((effort) => effort !== 'xhigh') };
const EARLY = { window: 200_000, maxOutput: 64_000, adaptiveThinking: false, efforts: [] };
const RETIRED = { ...EARLY, minCached: 1_024, hidden: true };

export const MODELS: ModelInfo[] = [
  model('Sonnet 5.6', priced(2, 10, 0.1), MEDIUM),
  model('Opus 5.6', priced(4, 20, 0.2), MEDIUM),
  model('Fable 5.2', priced(8, 40, 0.2)),
  model('Haiku 5.5', priced(0.1, 0.5, 0.01), {
    ...MEDIUM,
    longPrompt: { above: 100_000, prices: priced(0.5, 2.5, 0.05) },
  }),
  model('Sonnet 5.5', priced(2, 10, 0.1)),
  model('Opus 5.5', priced(4, 20, 0.2), MEDIUM),
  model('Fable 5.1', priced(10, 50, 0.25)),
  model('Fable 5', priced(10, 50, 1)),
  model('Sonnet 5', priced(2, 10, 0.2), { minCached: 1_024 }),
  model('Opus 5', priced(5, 25, 0.5)),
  model('Opus 4.8', priced(5, 25, 0.5), { minCached: 1_024 }),
  model('Opus 4.7', priced(5, 25, 0.5), { minCached: 2_048 }),
  model('Opus 4.6', priced(5, 25, 0.5), { ...NO_XHIGH, minCached: 4_096 }),
  model('Sonnet 4.6', priced(3, 15, 0.3), { ...NO_XHIGH, minCached: 1_024 }),
  model('Haiku 4.5', priced(1, 5, 0.1), { ...EARLY, minCached: 4_096 }),
  model('Opus 4.5', priced(5, 25, 0.5), { ...RETIRED, minCached: 4_096 }),
  model('Sonnet 4.5', priced(3, 15, 0.3), RETIRED),
  model('Opus 4.1', priced(15, 75, 1.5), { ...RETIRED, maxOutput: 32_000 }),
  model('Opus 4', priced(15, 75, 1.5), { ...RETIRED, maxOutput: 32_000 }),
  model('Sonnet 4', priced(3, 15, 0.3), RETIRED),
];

/** The effort that a request runs at. Naming the default changes nothing, and a level that the model lacks is not sent. */
export function effortOf({ efforts, defaultEffort }: ModelInfo, asked: Effort | undefined): Effort | undefined {
  return asked && efforts.includes(asked) ? asked : defaultEffort;
}

/** Writes are the same multiple of the input price on every model. Reads are not. */
export function priced(input: number, output: number, cacheRead: number): Prices {
  return { input, output, cacheRead, cacheWrite5m: input * 1.25, cacheWrite1h: input * 2 };
}

function model(name: string, prices: Prices, differences: Partial<ModelInfo> = {}): ModelInfo {
  const id = `claude-${name.toLowerCase().replaceAll(/[ .]/g, '-')}`;
  return { id, name, prices, ...TYPICAL, maxOutput: 128_000, defaultEffort: 'high', ...differences };
}
