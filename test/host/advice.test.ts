import { expect, test } from 'vitest';
import { answer, Harness, largeFiles, readParts } from '../support/harness';

test('the advice names the range that automatic mode then squashes, and none in another mode', async () => {
  const h = await Harness.start({ files: largeFiles(6) });
  await h.say('Explain the parts.', ...readParts(1, 2, 3, 4, 5, 6), answer());
  await h.say('New topic: who owns the billing code?', answer('Nobody.'));
  expect(h.state.advice).toMatchObject({ suggestion: { to: 8 }, due: undefined });
  h.settings.advisorMode = 'automatic';
  expect(h.state.advice!.due).toEqual({ from: 1, to: 8 });
  await h.say('Thanks.', answer('They compute values.'), answer());
  expect(h.conversation.conclusions).toMatchObject([{ from: 1, to: 8 }]);
});
