import { expect, test } from 'vitest';
import { fitted, promptHeadline } from '../../src/strategy/episodes/headline';

test('a title with a mark of its own ends in one mark, wherever it is cut', () => {
  const title = 'Find out why login fails… and afterwards repair the session store';
  for (let width = 10; width < title.length; width++) expect(fitted(title, width)).toMatch(/[^…]…$/);
});

test('a compaction gives no title, though other commands do', () => {
  const prompts = ['/compact', '/compact keep the notes on the parser', '/compact-images'];
  expect(prompts.map(promptHeadline)).toEqual([undefined, undefined, 'Compact images']);
});

test.each(['!./run.sh the whole build again', '! npm run build and test'])(
  'the shell line %s gives no title',
  (line) => {
    expect(promptHeadline(line)).toBeUndefined();
  },
);
