import { describe, expect, it } from 'vitest';
import { fitWeights, predict } from '../../scripts/token-fit';
import { sampleOf } from '../../scripts/token-samples';
import { estimatorFor, tokenizerOf } from '../../src/models/estimate';
import { countText, FEATURES } from '../../src/models/text-features';
import WEIGHTS from '../../src/models/token-weights.json';
import { type ImageBlock, textBlock } from '../../src/conversation/blocks';

const estimator = estimatorFor('claude-sonnet-5-6');
const PROSE = 'The token is refreshed twice when two requests find that it has expired. '.repeat(20);
const CODE = 'if (isExpired(token)) {\n\treturn await this.refresh({ retries: 3 });\n}\n'.repeat(20);

function image(...hex: string[]): ImageBlock {
  const data = Buffer.concat([Buffer.from(hex.join('').replaceAll(' ', ''), 'hex'), Buffer.alloc(40)]).toString(
    'base64',
  );
  return { type: 'image', source: { type: 'base64', media_type: 'image/png', data } };
}

describe('the estimate', () => {
  it.each([
    ['claude-3-5-haiku-20241022', 'older'],
    ['claude-sonnet-4-20250514', 'older'],
    ['claude-opus-4-6', 'older'],
    ['claude-opus-4-7', 'newer'],
    ['claude-opus-4-8[1m]', 'newer'],
    ['claude-fable-5', 'newer'],
    ['local-model', 'newer'],
  ])('gives %s the %s tokenizer', (model, tokenizer) => {
    expect(tokenizerOf(model)).toBe(tokenizer);
  });

  it('counts each character as one feature', () => {
    const counts = new Int32Array(FEATURES.length);
    countText('getID(x) of 42\n\t\té漢→😀', counts);
    const found = Object.fromEntries(FEATURES.flatMap((name, index) => (counts[index] ? [[name, counts[index]]] : [])));
    expect(found).toEqual({
      wordStart: 2,
      wordAfterSpace: 1,
      letter2: 2,
      letter3: 1,
      capitalInWord: 1,
      capitalRun: 1,
      mark: 2,
      space: 2,
      digit: 1,
      digitRun: 1,
      newline: 1,
      tab: 1,
      tabRun: 1,
      otherLetter: 1,
      ideograph: 1,
      symbol: 1,
      surrogate: 2,
    });
  });

  it('finds code denser than prose, and the newer tokenizer dearer', () => {
    expect(estimator.text(CODE) / CODE.length).toBeGreaterThan((1.2 * estimator.text(PROSE)) / PROSE.length);
    expect(estimator.text(PROSE)).toBeGreaterThan(1.2 * estimatorFor('claude-opus-4-6').text(PROSE));
    expect(estimator.text('')).toBe(0);
  });

  it('follows the calibration', () => {
    expect(estimatorFor('claude-sonnet-5-6', 1.5).text(CODE) / estimator.text(CODE)).toBeCloseTo(1.5, 2);
  });

  it('sizes thinking by its signature, whether its text is empty, summarized or redacted', () => {
    const signature = 'A'.repeat(8_000);
    const tokens = estimator.blocks([{ type: 'thinking', thinking: '', signature }]);
    expect(tokens).toBeGreaterThan(1_500);
    expect(estimator.blocks([{ type: 'thinking', thinking: 'In short.', signature }])).toBe(tokens);
    expect(estimator.blocks([{ type: 'redacted_thinking', data: signature }])).toBe(tokens);
    expect(estimator.blocks([{ type: 'thinking', thinking: PROSE, signature: '' }])).toBe(estimator.text(PROSE));
  });

  it.each([
    ['PNG', image('89504e470d0a1a0a 0000000d 49484452 00000320 00000258')],
    ['GIF', image('474946383961 2003 5802')],
    ['JPEG', image('ffd8 ffe1 1003', '00'.repeat(0x1001), 'ffc4 0003 00 ffc2 0011 08 0258 0320')],
    ['lossy WebP', image('52494646 00000000 57454250 56503820 00000000 000000 9d012a 2003 5802')],
    ['lossless WebP', image('52494646 00000000 57454250 5650384c 00000000 2f 1fc39500')],
    ['extended WebP', image('52494646 00000000 57454250 56503858 0a000000 10000000 1f0300 570200')],
  ])('reads 800 × 600 from the header of a %s', (_name, block) => {
    expect(estimatorFor('claude-sonnet-5-6', 2).blocks([block])).toBe(29 * 22);
  });

  it('counts a huge or unreadable image at the limit, also inside a result', () => {
    const huge = image('474946383961 401f 401f');
    const broken = ['', '%%%%', '/9j/'].map((data): ImageBlock => ({ ...huge, source: { ...huge.source, data } }));
    for (const block of [huge, image('ffd8 ffe1 ffff'), ...broken]) expect(estimator.blocks([block])).toBe(4_784);
    expect(estimator.blocks([{ type: 'tool_result', tool_use_id: 'a', content: [huge] }])).toBeGreaterThan(4_784);
  });
});

describe('the fit', () => {
  it('recovers known sizes, though a fifth of the samples hold text that was not recorded', () => {
    const sample = (n: number) => {
      const text = PROSE.slice(0, (n * 131) % 1_400) + CODE.slice(0, (n * 317) % 1_400);
      const made = sampleOf('file', 'newer', [textBlock(text.repeat(3))], 0);
      return { ...made, tokens: predict(WEIGHTS.newer, made) };
    };
    const samples = Array.from({ length: 200 }, (_, n) => sample(n + 1));
    const weights = fitWeights(
      samples.map((each, n) => (n % 5 ? each : { ...each, tokens: each.tokens * 3 })),
      'newer',
    );
    expect(predict(weights, sample(1_001)) / sample(1_001).tokens).toBeCloseTo(1, 1.7);
  });
});
