import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { messagesOf } from '../../src/conversation/messages';
import { rangeTokens } from '../../src/conversation/range';
import { commit } from '../../src/rewrite/commit';
import { Rebase } from '../../src/rewrite/rebase/rebase';
import { parseTarget } from '../../src/rewrite/rebase/target';
import { waitingEpisodes } from '../../src/strategy/waiting-episodes';
import { LONG, Scene } from '../strategy/scene';

/** Each prompt starts an episode, and the last is open. */
function open(scene: Scene) {
  const { turns } = scene.conversation;
  const starts = turns.filter(({ kind }) => kind === 'prompt').map(({ n }) => n);
  const episodes = starts.map((from, index) => {
    const to = (starts[index + 1] ?? turns.length + 1) - 1;
    return { from, to, title: `Episode ${index + 1}`, concluded: to < turns.length };
  });
  return inOneGo(Rebase.open(scene.engine, episodes));
}

const talk = (part: number) =>
  Array.from({ length: 150 }, (_, line) => `Step ${line} of part ${part} looks as it should.`).join(' ');

/** Concluded episodes of four turns: about 12,000 tokens of output, and 2,000 of words between the calls. */
function worked(count: number) {
  const scene = new Scene();
  for (let part = 0; part < count; part++)
    scene
      .prompt(`Look at part ${part}.`)
      .read(`part${part}.ts`, LONG, talk(part))
      .pass()
      .answer(`Part ${part} is sound.`);
  return scene;
}

const ending = (scene: Scene) => scene.prompt('Now the docs.').read('README.md', 'The docs.');
const actions = ({ choices }) => choices.map(({ action, joins }) => (joins ? '+' : action[0])).join('');
const toTarget = (scene: Scene, target?: number) => inOneGo(open(scene).previewTarget(target));
const wire = (scene: Scene) => JSON.stringify(messagesOf(scene.conversation.context));

test('a falling target trims from the oldest, then squashes, then joins, and leaves the open work', () => {
  const scene = ending(worked(5));
  const seen = new Set<string>();
  for (let target = scene.conversation.contextTokens; target > 2_000; target *= 0.93) {
    const preview = toTarget(scene, target);
    seen.add(actions(preview));
    expect(actions(preview)).toMatch(/^(?:t*p+|s+t*p|s\++s*p)$/);
    expect(preview.tokensAfter > target).toBe(preview.shortfall !== undefined);
  }
  expect([...seen]).toEqual(expect.arrayContaining(['pppppp', 'tppppp', 'tttppp', 'tttttp', 'sstttp', 's++++p']));
});

test('with no target it squashes what is concluded, as one step with the previewed size', () => {
  const scene = ending(worked(3));
  const before = wire(scene);
  const preview = toTarget(scene);
  expect(actions(preview)).toBe('sssp');
  expect(preview.prepared!.forecast().tokensAfter).toBe(preview.tokensAfter);
  commit(scene.engine, preview.prepared!);
  expect(scene.conversation.contextTokens).toBe(preview.tokensAfter);
  expect(scene.conversation.conclusions.map(({ squash }) => squash.title)).toEqual([
    'Episode 1',
    'Episode 2',
    'Episode 3',
  ]);
  expect(toTarget(scene).prepared).toBeUndefined();
  expect(wire(scene.undo())).toBe(before);
});

test('its conclusions list each file once, and only the newest has the state, which is that of them all', () => {
  const scene = new Scene();
  scene.prompt('One.').read('a.ts', LONG).read('b.ts', LONG).edit('a.ts').fail('npm run lint').pass().answer('Done.');
  scene.prompt('Two.').read('a.ts', LONG).read('b.ts', LONG).pass().edit('c.ts').answer('Done.');
  const [older, newer] = toTarget(ending(scene)).cuts.map(({ squash }) => squash.body.ledger);
  const listed = (ledger) => ledger.match(/^- \w\.ts/gm);
  expect([listed(older), listed(newer)]).toEqual([['- a.ts'], ['- c.ts', '- b.ts']]);
  expect(older).not.toContain('npm');
  expect(newer.match(/^- `npm.*/gm)).toEqual([
    expect.stringMatching(/npm run lint.*failed.*turn 5.*c\.ts/),
    expect.stringMatching(/npm test.*turn 11.*c\.ts/),
  ]);
});

test('a trim that would free far too much ends early', () => {
  const scene = ending(new Scene().prompt('Find it.').explore(10).answer('Found.'));
  const { choices, tokensAfter } = toTarget(scene, 80_000);
  expect(choices[0]).toEqual({ action: 'trim', through: expect.any(Number) });
  expect(tokensAfter).toBeGreaterThan(65_000);
  expect(tokensAfter).toBeLessThanOrEqual(80_000);
});

test('huge open work gives up its oldest output, but only where that reaches the target', () => {
  const scene = worked(2).prompt('Find it.').explore(20);
  const reached = toTarget(scene, 80_000);
  expect(reached.tokensAfter).toBeLessThanOrEqual(80_000);
  expect(actions(reached)).toMatch(/^t+p+$/);
  const missed = toTarget(scene, 5_000);
  const [, least] = /^5.0k cannot be reached. The least is about (\d+)k/.exec(missed.shortfall!)!;
  expect(toTarget(scene, Number(least) * 1_000).shortfall).toBeUndefined();
  expect(missed.cuts.at(-1)!.to).toBe(8);
});

test('open work that was trimmed is still open in the next rebase', () => {
  const scene = new Scene().prompt('Find it.');
  for (let part = 0; part < 14; part++) scene.read(`part${part}.ts`, LONG, talk(part).repeat(3));
  commit(scene.engine, toTarget(scene, 120_000).prepared!);
  expect(open(scene).rows).toContainEqual(expect.objectContaining({ already: 'trim', concluded: false }));
  expect(toTarget(scene).prepared).toBeUndefined();
});

test('a tiny episode beside a large one does not turn one squash into a rebase', () => {
  const scene = new Scene();
  scene.prompt('Look at the parser.').explore(2).answer('Sound.');
  scene.prompt('Which licence is it?').answer('MIT.');
  scene.prompt('Look at the printer.').explore(4).answer('Sound.');
  for (const turn of [5, 7]) scene.apply({ type: 'episode', at: 0, turn, starts: true });
  expect(waitingEpisodes(scene.conversation, { from: 1, to: 6 })).toBeUndefined();
});

test('episodes wait for a rebase no longer once conclusions stand for their turns, however those are divided', () => {
  const scene = new Scene();
  for (let part = 0; part < 3; part++) {
    scene.prompt(`Look at part ${part}.`).explore(4).answer('Sound.');
    scene.apply({ type: 'episode', at: 0, turn: part * 6 + 1, starts: true });
  }
  expect(waitingEpisodes(scene.conversation, { from: 1, to: 12 })?.count).toBe(2);
  for (const from of [1, 4, 7, 10]) scene.squash({ from, to: from + 2 });
  expect(waitingEpisodes(scene.conversation, { from: 1, to: 12 })).toBeUndefined();
});

test('hundreds of small episodes are joined, from the oldest', () => {
  const scene = new Scene();
  for (let part = 0; part < 300; part++)
    scene.prompt(`Part ${part}?`).read('a.ts', LONG.slice(0, 3_000)).answer('Sound.');
  const preview = toTarget(ending(scene), 40_000);
  expect(preview.shortfall).toBeUndefined();
  expect(preview.tokensAfter).toBeGreaterThan(36_000);
  expect(preview.tokensAfter).toBeLessThanOrEqual(40_000);
  expect(actions(preview)).toMatch(/^s\++[st]+p$/);
});

test('an edited summary is applied, and a choice that would not shrink its row does not fail the rest', () => {
  const scene = ending(worked(2).prompt('Sure?').answer('Yes.'));
  const rebase = open(scene);
  expect(rebase.rows[2]).toMatchObject({ trimmed: undefined, squashed: undefined });
  const edits = [
    { from: 1, to: 4, author: 'user' as const, summary: 'Part 0 needs no change.' },
    { from: 5, to: 8, author: 'user' as const, summary: LONG.repeat(2) },
  ];
  const preview = inOneGo(
    rebase.preview(
      rebase.rows.map(() => ({ action: 'squash' })),
      ({ from }) => edits.find((edit) => edit.from === from),
    ),
  );
  expect(actions(preview)).toBe('sppp');
  expect(preview.dropped.map(({ first }) => first)).toEqual([1, 2, 3]);
  expect(rebase.rows[1]!.squashed).toBeDefined();
  commit(scene.engine, preview.prepared!);
  expect(wire(scene)).toContain('Part 0 needs no change.');
  expect(rebase.isCurrent).toBe(false);
});

test('rows leave out cleared turns, and stand around a conclusion that crosses episodes', () => {
  const scene = ending(worked(4)).apply({ type: 'clear', through: 4 }).squash({ from: 7, to: 10 });
  expect(open(scene).rows.map(({ from, to, already }) => [from, to, already])).toEqual([
    [5, 6, undefined],
    [7, 10, 'squash'],
    [11, 12, undefined],
    [13, 16, undefined],
    [17, 18, undefined],
  ]);
});

test.each([
  ['an unanswered prompt', (scene: Scene) => scene.prompt('And then?'), 8],
  [
    'a call that is still running',
    (scene: Scene) => scene.prompt('Test.').call('bash', { command: 'npm test' }, null),
    9,
  ],
  ['results that the model has not seen', (scene: Scene) => scene.prompt('Find it.').explore(1), 9],
])('no choice cuts %s', (_name, end, last) => {
  const rebase = open(end(worked(2)));
  expect(Math.max(...rebase.rows.map(({ cut }) => cut?.to ?? 0))).toBe(last);
});

test('on any conversation, rows tile the context and a target is met or said to be out of reach', () => {
  const steps: ((scene: Scene) => unknown)[] = [
    (scene) => scene.prompt('Go on.'),
    (scene) => scene.answer('Done.', { thinking: 'Let me think. '.repeat(200) }).prompt('Next.'),
    (scene) => scene.explore(1),
    (scene) => scene.read('a.ts', 'small', talk(1)),
    (scene) =>
      scene.apply({ type: 'pin', at: 0, id: scene.conversation.nextId, turn: scene.conversation.turns.length }),
    (scene) => scene.apply({ type: 'rewind', at: 0, abandoned: [scene.conversation.turns.length], revived: [] }),
    (scene) => scene.apply({ type: 'clear' }).prompt('Afresh.'),
    (scene) =>
      scene.explore(2).squash({ from: scene.conversation.turns.length - 1, to: scene.conversation.turns.length }),
  ];
  const picks = fc.array(fc.constantFrom(0, 1, 1, 1, 2, 2, 2, 2, 3, 4, 5, 6, 7), { maxLength: 30, size: 'max' });
  fc.assert(
    fc.property(picks, fc.integer({ min: 3_000, max: 60_000 }), (chosen, first) => {
      const scene = new Scene().prompt('Begin.');
      const { conversation } = scene;
      for (const step of chosen) steps[step]!(scene);
      for (const target of [first, first / 2]) {
        const rebase = open(scene);
        const total = rebase.rows.reduce((sum, row) => sum + rangeTokens(conversation, row), conversation.baseTokens);
        expect(total).toBe(conversation.contextTokens);
        const { prepared, tokensAfter, shortfall } = inOneGo(rebase.previewTarget(target));
        if (prepared) commit(scene.engine, prepared);
        expect(conversation.contextTokens).toBe(tokensAfter);
        expect(tokensAfter).toBeLessThanOrEqual(total);
        expect(tokensAfter > target).toBe(shortfall !== undefined);
      }
    }),
    { seed: 14, numRuns: 40 },
  );
});

test('reads a target', () => {
  expect(['80k', '80K', '0.2M', '80,000', '80000'].map(parseTarget)).toEqual([80_000, 80_000, 200_000, 80_000, 80_000]);
  for (const text of ['', '80', '-5k', 'big', '1e9', '80kb', '0', '1e9k', `${'9'.repeat(400)}k`])
    expect(() => parseTarget(text)).toThrow('such as 80k');
});
