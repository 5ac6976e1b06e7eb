import { expect, test } from 'vitest';
import { rangeTokens } from '../../src/conversation/range';
import { conclusionRows, episodeRows } from '../../src/host/sidebar/rows';
import { joinEpisode, splitEpisode } from '../../src/host/split-and-join';
import { clear } from '../../src/open/changes';
import { answer, Harness, largeFiles, readParts } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const startsOf = (h: Harness) => episodeRows(h.conversation).map(({ from }) => from);

async function started(kind = 'log') {
  const h = await Harness.start({ files: largeFiles(5) });
  if (kind === 'log') await h.say('Look.', ...readParts(1, 2, 3, 4, 5), answer());
  else await h.host.openFile(new TranscriptBuilder().user('Look.').read('a').read('b').read('c').answer('So.').write());
  return h;
}

test.each(['log', 'transcript'])('splits and joins of a %s survive a reload', async (kind) => {
  const h = await started(kind);
  for (const turn of [3, 4]) splitEpisode(h.host.current, turn);
  joinEpisode(h.host.current, 3);
  const { conversation } = h;
  await h.restart();
  expect(h.conversation).not.toBe(conversation);
  expect(startsOf(h)).toEqual([1, 4]);
});

test('a split or join that cannot be made says why, and stores nothing', async () => {
  const h = await started();
  const open = h.host.current;
  clear(open, 3);
  const { length } = h.conversation.events;
  expect(() => splitEpisode(open, 99)).toThrow('There is no turn 99.');
  expect(() => splitEpisode(open, 4)).toThrow('already begins at turn 4');
  expect(() => joinEpisode(open, 1)).toThrow('none before it');
  expect(() => joinEpisode(open, 5)).toThrow('No episode begins at turn 5.');
  expect(() => joinEpisode(open, 4)).toThrow('was cleared');
  expect(h.conversation.events).toHaveLength(length);
});

test('a line has the size of the turns that it selects, when a conclusion cuts two episodes', async () => {
  const h = await started();
  splitEpisode(h.host.current, 4);
  await h.squash({ from: 3, to: 5 });
  expect(episodeRows(h.conversation).map(({ tokens }) => tokens)).toEqual([
    rangeTokens(h.conversation, { from: 1, to: 2 }),
    rangeTokens(h.conversation, { from: 6, to: 7 }),
  ]);
});

test('the digest of a whole episode keeps the title of its line', async () => {
  const h = await started();
  splitEpisode(h.host.current, 5);
  const [first] = episodeRows(h.conversation);
  await h.squash({ from: 1, to: 4 });
  expect(conclusionRows(h.host.current)).toMatchObject([{ author: 'digest', title: first!.title }]);
});
