import { describe, expect, it } from 'vitest';
import { proseOf, reasoningOf, type ReplyBlock, textBlock } from '../../src/conversation/blocks';

const signed = (kind: string) => btoa(`${'x'.repeat(95)}B${String.fromCharCode(kind.length)}${kind}${'y'.repeat(300)}`);
const thought = (thinking: string, signature = 'not base64!'): ReplyBlock => ({
  type: 'thinking',
  thinking,
  signature,
});
const call: ReplyBlock = { type: 'tool_use', id: 'a', name: 'read', input: {} };

describe('the prose of a reply', () => {
  it('holds remarks and text in order, and leaves summarized reasoning out', () => {
    const content = [
      thought('Perhaps the cache.', signed('thinking')),
      textBlock('Found it.'),
      thought('The lock is taken twice.\n\n', signed('narration')),
      call,
    ];
    expect(proseOf(content)).toBe('Found it.\nThe lock is taken twice.');
    expect(reasoningOf(content)).toBe('Perhaps the cache.');
  });

  it('holds a remark that no reasoning came before', () => {
    expect(proseOf([thought('Now the tests.', signed('narration')), call])).toBe('Now the tests.');
  });

  it('takes text beside hidden reasoning for a remark, unless it is signed as reasoning', () => {
    expect(proseOf([thought(''), thought('Now the tests.'), call])).toBe('Now the tests.');
    expect(proseOf([thought('Hm.', signed('thinking')), thought('', signed('narration')), call])).toBe('');
  });

  it('leaves out thinking that nothing marks', () => {
    expect(proseOf([thought('The user wants a fix.'), call])).toBe('');
  });
});
