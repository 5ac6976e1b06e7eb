// What is known of each model: the dated table, then the Models API, then the user's own prices.

import { promptSize, type Usage } from '../conversation/parts';
import { EFFORTS, type ModelInfo, MODELS, priced, type Prices, TYPICAL } from './known-models';

export type { ModelInfo, Prices };

export const DEFAULT_MODEL = 'claude-sonnet-5-6';

/** By model id. A model without built-in prices needs at least `input`, `output` and `cacheRead`. */
export type PriceOverrides = Record<string, Partial<Prices>>;

type Support = { supported: boolean } | null;

/** The part of a Models API entry that is used. */
export interface ModelsApiEntry {
  id: string;
  display_name?: string;
  lifecycle?: string | null;
  max_input_tokens?: number | null;
  max_tokens?: number | null;
  capabilities?: {
    thinking?: { types?: { adaptive?: Support } | null } | null;
    effort?: Partial<Record<(typeof EFFORTS)[number], Support>> | null;
  } | null;
}

const PRICE_NAMES = Object.keys(priced(0, 0, 0));

export class Catalog {
  /** Why an override was ignored, for whoever can show it. */
  readonly problems: string[] = [];
  private readonly models = new Map(MODELS.map((model) => [model.id, model]));
  /** By the id as it was asked for: opening a conversation asks several times for each request. */
  private readonly asked = new Map<string, ModelInfo>();
  private offered = MODELS.filter(({ hidden }) => !hidden).map(({ id }) => id);

  constructor(priceOverrides: PriceOverrides = {}) {
    for (const [id, override] of Object.entries(priceOverrides ?? {})) this.override(id, override);
  }

  info(id: string): ModelInfo {
    if (!this.asked.has(id)) this.asked.set(id, { name: id, ...TYPICAL, ...this.models.get(plainId(id)), id });
    return this.asked.get(id)!;
  }

  /** The models to offer for a conversation. */
  list(): ModelInfo[] {
    return this.offered.map((id) => this.info(id));
  }

  learn(entries: readonly ModelsApiEntry[]): void {
    for (const { id, display_name, max_input_tokens, max_tokens, capabilities } of entries) {
      const known = this.info(id);
      const effort = capabilities?.effort;
      this.update({
        ...known,
        name: display_name?.replace(/^Claude /, '') ?? known.name,
        window: max_input_tokens || known.window,
        maxOutput: max_tokens || known.maxOutput,
        adaptiveThinking: capabilities?.thinking?.types?.adaptive?.supported ?? known.adaptiveThinking,
        efforts: effort ? EFFORTS.filter((level) => effort[level]?.supported) : known.efforts,
      });
    }
    const usable = entries.filter(({ lifecycle }) => lifecycle !== 'retired');
    if (usable.length > 0) this.offered = usable.map(({ id }) => id);
  }

  /** The prices that a prompt of this size is billed at. */
  prices(model: string, promptTokens: number): Prices | undefined {
    const { prices, longPrompt } = this.info(model);
    return longPrompt && promptTokens > longPrompt.above ? longPrompt.prices : prices;
  }

  dollars(model: string, usage: Usage): number | undefined {
    const prices = this.prices(model, promptSize(usage));
    if (!prices) return undefined;
    const writes = usage.cacheWrite5m * prices.cacheWrite5m + usage.cacheWrite1h * prices.cacheWrite1h;
    return (
      (usage.input * prices.input + usage.cacheRead * prices.cacheRead + writes + usage.output * prices.output) / 1e6
    );
  }

  private update(model: ModelInfo): void {
    this.models.set(plainId(model.id), model);
    this.asked.clear();
  }

  private override(id: string, override: Partial<Prices>): void {
    const known = this.info(id);
    const { input, output, cacheRead } = { ...known.prices, ...override };
    const bad = Object.entries(override ?? {}).find(
      ([name, price]) => !PRICE_NAMES.includes(name) || !Number.isFinite(price) || price < 0,
    );
    const ignore = (why: string): void => void this.problems.push(`The prices set for ${id} are ignored: ${why}.`);
    if (Object.keys(override ?? {}).length === 0) ignore('name each price, as in { "input": 2 }');
    else if (bad) ignore(`"${bad[0]}" must be one of ${PRICE_NAMES.join(', ')}, in dollars per million tokens`);
    else if (input === undefined || output === undefined || cacheRead === undefined)
      ignore('give at least input, output and cacheRead');
    else {
      const prices = { ...priced(input, output, cacheRead), ...override };
      this.update({ ...known, prices, longPrompt: undefined });
    }
  }
}

/** Anthropic's own spelling, without a cloud's or a gateway's prefix, a snapshot's date or a client's suffix. */
function plainId(id: string): string {
  const dashed = id
    .toLowerCase()
    .replace(/(?<=-\d)\.(?=\d)/, '-')
    .replace(/claude-(\d(?:-\d)?)-([a-z]+)/, 'claude-$2-$1');
  const known = /claude-[a-z]+-\d(-\d)?(?=$|-\d{8}|-v\d|-latest|[@[:])/.exec(dashed);
  return known?.[0].replace(/-0$/, '') ?? id;
}
