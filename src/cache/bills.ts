// Dollars for parts of a request.

import type { RequestEvent } from '../conversation/events';
import { type ExpectedBill, type Lifetime, promptSize, type Usage } from '../conversation/parts';
import type { Catalog } from '../models/catalog';
import type { Receipt, Renewal } from './cache-figures';

export type CacheTokens = ExpectedBill[Renewal];

export function usageOf({ cacheRead, cacheWrite }: CacheTokens, lifetime: Lifetime, input = 0, output = 0): Usage {
  const cacheWrite1h = lifetime === '1h' ? cacheWrite : 0;
  return { input, cacheRead, cacheWrite5m: cacheWrite - cacheWrite1h, cacheWrite1h, output };
}

/** What these tokens of the request cost over reading them. */
export function missDollars(catalog: Catalog, { model, usage }: RequestEvent, tokens: number): number | undefined {
  const paid = catalog.dollars(model, { ...usage, output: 0 });
  const size = promptSize(usage);
  const ifRead = catalog.dollars(model, usageOf({ cacheRead: size, cacheWrite: 0 }, '5m'));
  return paid === undefined || ifRead === undefined ? undefined : ((paid - ifRead) * tokens) / (size - usage.cacheRead);
}

/** Of the figures that the forecast showed, the one nearest to the bill. */
export function receiptOf(
  catalog: Catalog,
  request: RequestEvent,
  bill: ExpectedBill,
  shown: readonly Renewal[],
): Receipt {
  const { model, usage } = request;
  const distance = ({ cacheRead }: CacheTokens): number => Math.abs(cacheRead - usage.cacheRead);
  const expected = shown.map((renewal) => bill[renewal]).reduce((a, b) => (distance(b) < distance(a) ? b : a));
  const lifetime = usage.cacheWrite1h > usage.cacheWrite5m ? '1h' : '5m';
  return {
    expected: { ...expected, dollars: catalog.dollars(model, usageOf(expected, lifetime, usage.input)) },
    billed: {
      cacheRead: usage.cacheRead,
      cacheWrite: usage.cacheWrite5m + usage.cacheWrite1h,
      dollars: catalog.dollars(model, { ...usage, output: 0 }),
    },
  };
}
