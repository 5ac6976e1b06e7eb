import { describe, expect, it } from 'vitest';
import { Catalog, DEFAULT_MODEL } from '../../src/models/catalog';

const NOTHING = { input: 0, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0, output: 0 };

describe('the catalog', () => {
  it('prices each kind of token', () => {
    const each = Object.keys(NOTHING).map((kind) =>
      new Catalog().dollars('claude-opus-5-6', { ...NOTHING, [kind]: 1e6 }),
    );
    expect(each).toEqual([4, 0.2, 5, 8, 20]);
  });

  it('counts cached tokens toward a length tier', () => {
    const dollars = (cacheRead: number) => new Catalog().dollars('claude-haiku-5-5', { ...NOTHING, cacheRead });
    expect(dollars(100_000)).toBeCloseTo(0.001, 6);
    expect(dollars(100_001)).toBeCloseTo(0.005, 6);
  });

  it.each([
    ['claude-haiku-4-5-20251001', 'Haiku 4.5'],
    ['claude-opus-4-20250514', 'Opus 4'],
    ['claude-opus-4-6[1m]', 'Opus 4.6'],
    ['global.anthropic.claude-opus-4-5-20251101-v1:0', 'Opus 4.5'],
    ['claude-sonnet-4-5@20250929', 'Sonnet 4.5'],
    ['anthropic/claude-haiku-4.5', 'Haiku 4.5'],
    ['anthropic/claude-opus-5.6:thinking', 'Opus 5.6'],
    ['anthropic/claude-4.5-haiku-20251001', 'Haiku 4.5'],
    ['bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0', 'Haiku 4.5'],
    ['arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5-6', 'Opus 5.6'],
    ['publishers/anthropic/models/claude-haiku-4-5@20251001', 'Haiku 4.5'],
    ['Claude-Sonnet-4.6-latest', 'Sonnet 4.6'],
    ['claude-sonnet-4-0', 'Sonnet 4'],
  ])('knows %s as %s', (id, name) => {
    expect(new Catalog().info(id)).toMatchObject({ id, name });
  });

  it.each([
    'claude-opus-5-7',
    'claude-opus-5-60',
    'claude-opus-5-6-fast',
    'anthropic/claude-opus-5.60',
    'anthropic/claude-opus-5.6-fast',
    'constructor',
    '',
  ])('guesses no price for "%s"', (id) => {
    expect(new Catalog().dollars(id, NOTHING)).toBeUndefined();
  });

  it('offers the default model first, and no retired one', () => {
    const ids = new Catalog().list().map(({ id }) => id);
    expect(ids[0]).toBe(DEFAULT_MODEL);
    expect(ids).not.toContain('claude-opus-4-1');
  });

  it('takes prices from a setting, with writes that follow the input price', () => {
    const catalog = new Catalog({
      'claude-opus-5-6': { input: 8 },
      mine: { input: 1, output: 2, cacheRead: 0, cacheWrite1h: 1 },
    });
    expect(catalog.info('claude-opus-5-6').prices).toEqual({
      input: 8,
      output: 20,
      cacheRead: 0.2,
      cacheWrite5m: 10,
      cacheWrite1h: 16,
    });
    expect(catalog.info('mine').prices).toMatchObject({ cacheWrite5m: 1.25, cacheWrite1h: 1 });
    expect(catalog.problems).toEqual([]);
  });

  it.each([{ input: -1 }, { input: '3' }, { imput: 3 }, 3, null])('ignores the prices %o, and says why', (override) => {
    const catalog = new Catalog({ [DEFAULT_MODEL]: override as never });
    expect(catalog.info(DEFAULT_MODEL).prices?.input).toBe(2);
    expect(catalog.problems).toEqual([expect.stringContaining(DEFAULT_MODEL)]);
  });

  it('learns limits and capabilities from the Models API, and keeps its own where that gives none', () => {
    const catalog = new Catalog();
    const capabilities = {
      thinking: { types: { adaptive: { supported: false } } },
      effort: { low: { supported: true }, max: null },
    };
    catalog.learn([
      { id: 'claude-next', display_name: 'Claude Next', max_input_tokens: 2e6, capabilities },
      { id: 'claude-haiku-4-5-20251001', max_input_tokens: null, max_tokens: 70_000, capabilities: null },
      { id: 'claude-opus-4-1', lifecycle: 'retired' },
    ]);
    expect(catalog.list()).toMatchObject([
      { id: 'claude-next', name: 'Next', window: 2e6, adaptiveThinking: false, efforts: ['low'] },
      { id: 'claude-haiku-4-5-20251001', window: 200_000, maxOutput: 70_000, prices: { input: 1 } },
    ]);
    expect(catalog.info('claude-next').prices).toBeUndefined();
  });
});
