import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Conversation } from '../../src/conversation/conversation';
import type { LogEvent } from '../../src/conversation/events';
import { type Episode, Episodes } from '../../src/strategy/episodes/episodes';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles } from '../support/corpus';
import { LONG, Scene } from './scene';

class Story extends Scene {
  get all() {
    return this.conversation.reader(Episodes).all;
  }

  get starts() {
    return this.all.map(({ from }) => from);
  }

  get titles() {
    return this.all.map(({ title }) => title);
  }

  get next() {
    return this.conversation.turns.length + 1;
  }

  commitAs(subject) {
    return this.bash(`git commit -am "${subject}"`, `[main 1a2b3c4] ${subject}`);
  }

  /** Four turns. */
  change(request = 'Renew the session token before it expires', file = 'src/token.ts', subject = 'Renew tokens early') {
    return this.prompt(request).edit(file).commitAs(subject).answer('Done.');
  }

  otherChange() {
    return this.change('Print invoices with their currency symbol', 'src/invoice.ts', 'Show the currency symbol');
  }

  mark(turn, starts) {
    return this.apply({ type: 'episode', at: this.now, turn, starts });
  }
}

const titleOf = (prompt, answer = 'The proxy closes idle sockets after a minute.') =>
  new Story().prompt(prompt).answer(answer).titles[0];

describe('where episodes begin', () => {
  it('has none without turns, and one open episode from the first prompt', () => {
    const story = new Story();
    expect(story.all).toEqual([]);
    expect(story.prompt('Explain how sessions are renewed').all).toEqual([
      { from: 1, to: 1, title: 'Explain how sessions are renewed', concluded: false },
    ]);
  });

  it('concludes a committed change once other work has begun', () => {
    expect(new Story().change().otherChange().all).toEqual([
      { from: 1, to: 4, title: 'Renew tokens early', concluded: true },
      { from: 5, to: 8, title: 'Show the currency symbol', concluded: false },
    ]);
  });

  it.each([
    ['New task: explain invoices', [1, 5]],
    ['Ok, moving on.', [1]],
  ])('takes a short announcement only if it names its task: %s', (prompt, starts) => {
    const story = new Story().prompt('How is the session token renewed today?').explore(2).answer('On each request.');
    expect(story.prompt(prompt).explore(2).answer('They are printed.').starts).toEqual(starts);
  });

  it('keeps a discussion, its go-ahead, the commit and the pull request together', () => {
    const story = new Story().prompt('How is the session token renewed today?').explore(2).answer('On each request.');
    for (const question of ['Would a timer work better there?', 'What happens while the laptop sleeps?', 'Why?'])
      story.prompt(question).answer('It depends on the timer.');
    story.prompt('yes').edit('src/token.ts').answer('Done.');
    story.prompt('Now please commit all of the changes').commitAs('Renew tokens on a timer').answer('Committed.');
    story.prompt('And open a pull request for this branch').bash('gh pr create --fill').answer('Opened.');
    expect(story.titles).toEqual(['Renew tokens on a timer']);
  });

  it('sets a long investigation apart from the change that it leads to', () => {
    const story = new Story().prompt('Find out how sessions are renewed today').explore(6).answer('On each request.');
    expect(story.prompt('go ahead').read('src/token.ts').starts).toEqual([1]);
    expect(story.edit('src/token.ts').starts).toEqual([1, 9]);
  });

  it("leaves a client's command with the work before it", () => {
    const story = new Story().prompt('/model').change().prompt('/login').otherChange().prompt('/exit');
    expect(story.starts).toEqual([1, 7]);
    expect(new Story().prompt('/login').titles).toEqual(['No reply yet']);
  });

  it('divides uncommitted work by its files and words, in any language', () => {
    const story = new Story()
      .prompt('セッションの有効期限を延長して下さい')
      .edit('src/token.ts')
      .answer('完了しました。');
    story.prompt('請求書に通貨記号を表示して下さい').edit('src/invoice.ts').answer('完了しました。');
    expect(story.titles).toEqual([
      'セッションの有効期限を延長して下さい · edited token.ts',
      '請求書に通貨記号を表示して下さい · edited invoice.ts',
    ]);
  });

  it('stays open while a check that the work broke is failing', () => {
    const story = new Story().prompt('Renew the session token before it expires').explore().edit('src/token.ts');
    story.fail().pass('npm run lint').answer('Lint is clean, but a test still fails.');
    story.prompt('Which approach would you suggest trying instead?').answer('Mock the clock.');
    story.prompt('Mock the system clock inside those helpers').edit('test/clock.ts');
    expect(story.starts).toEqual([1]);
  });

  it('goes on when the user says that a committed fix does not work', () => {
    const story = new Story().change().change("The session token still doesn't work for me");
    expect(story.starts).toEqual([1]);
  });

  it('divides a long run at its commits, and a short one not at all', () => {
    const run = (reads) => {
      const story = new Story().prompt('Work through the whole migration plan');
      for (const part of ['users', 'orders', 'invoices'])
        story.explore(reads).edit(`src/${part}.ts`).commitAs(`Migrate the ${part} table`);
      return story.answer('Done.').titles;
    };
    expect(run(2)).toEqual(['Migrate the users table', 'Migrate the orders table', 'Migrate the invoices table']);
    expect(run(0)).toEqual(['Migrate the invoices table · 3 commits']);
  });

  it('divides a long run with no commits where a to-do is ticked off', () => {
    const story = new Story().prompt('Carry out the whole migration plan').todos('pending', 'pending');
    story.edit('src/users.ts').explore(4).todos('completed', 'pending').edit('src/orders.ts').explore(3);
    expect(story.titles).toEqual([
      'Carry out the whole migration plan · edited users.ts',
      'Carry out the whole migration plan · edited orders.ts',
    ]);
  });

  it('begins one after each clear, until the clear is undone', () => {
    const story = new Story().change().apply({ type: 'clear' });
    expect(story.all[0]!.concluded).toBe(true);
    story.prompt('Why?').answer('Because.').apply({ type: 'clear' }).prompt('How?').answer('So.');
    expect(story.starts).toEqual([1, 5, 7]);
    expect(story.apply({ type: 'undo', at: story.now }).starts).toEqual([1, 5]);
  });

  it('is not changed by a squash', () => {
    const story = new Story().change().otherChange();
    const before = story.all;
    expect(story.squash({ from: 2, to: 6 }).all).toBe(before);
  });

  it('is split and joined by the user, and nothing else moves', () => {
    const story = new Story().change().otherChange().change('Describe both features in the manual', 'README.md');
    const [first, , third] = story.all;
    expect(story.mark(7, true).starts).toEqual([1, 5, 7, 9]);
    expect(story.all[0]).toBe(first);
    expect(story.all[3]).toBe(third);
    expect(story.mark(5, false).mark(1, false).starts).toEqual([1, 7, 9]);
  });
});

describe('titles', () => {
  it('names work with no words by its files, and never by a count of to-do items', () => {
    const story = new Story().prompt('go').todos('completed', 'pending');
    expect(story.titles).toEqual(['Planning']);
    expect(story.read('src/token.ts').read('src/clock.ts').titles).toEqual(['Read token.ts, clock.ts']);
  });

  it("takes no title from the client's summary, which a resumed transcript has as a reply", () => {
    const story = new Story().prompt('go').answer('This session is being continued from a previous conversation.');
    expect(story.edit('src/token.ts').titles).toEqual(['Edit token.ts']);
  });

  it.each([
    'This session is being continued from a previous conversation that ran out of context.',
    '!git commit -m "Renew tokens" \\\n  -m "Sessions were lost whenever the laptop slept',
  ])('takes no title from %j', (prompt) => {
    expect(titleOf(prompt)).toBe('The proxy closes idle sockets after a minute');
  });

  it.each([
    ['ok, can you please move the retry logic into the client?', 'Move the retry logic into the client'],
    [
      'Implement the following plan:\n\n# Billing rework for annual customers\n\nSteps',
      'Billing rework for annual customers',
    ],
    ['Explain **every** branch of @src/auth/session/token.ts to me', 'Explain every branch of token.ts to me'],
    ['12:01:07 level=error code=7\n12:01:08 retry=1', 'The proxy closes idle sockets after a minute'],
    ['$ npm start\nboom\nWhy does the server refuse connections?', 'Why does the server refuse connections?'],
    ['Good point, so could you retry every failed upload twice?', 'Retry every failed upload twice'],
    ['/run_plan @plans/2027-01-02-annual-billing-rework.md', 'Run plan: annual billing rework'],
    ['continue', 'The proxy closes idle sockets after a minute'],
    ['/team:code-review', 'Code review · The proxy closes idle sockets after a minute'],
  ])('names %j', (prompt, title) => {
    expect(titleOf(prompt)).toBe(title);
  });

  it('finds the subject of a silent commit, and passes over one that says nothing', () => {
    const titleAfter = (command) =>
      new Story().prompt('Renew the session token early').edit('a.ts').bash(command, '').titles[0];
    expect(titleAfter(`git commit -q -m "$(cat <<'EOF'\nRenew on a timer\n\nWhy.\nEOF\n)"`)).toBe('Renew on a timer');
    expect(titleAfter("git commit -qam 'Renew on a timer'")).toBe('Renew on a timer');
    expect(titleAfter('git commit -qam "wip"')).toBe('Renew the session token early · edited a.ts');
  });

  it('is one short line, whatever was typed', () => {
    const text = fc.string({
      unit: fc.constantFrom('word ', 'longer ', '\n', '\u001B', '😀', '# ', '/', '.', '`'),
      size: 'large',
    });
    fc.assert(
      fc.property(text, text, (prompt, answer) => {
        expect(titleOf(prompt, answer)).toMatch(/^[^\p{Cc}\p{Cs}]{1,64}$/u);
      }),
      { seed: 1 },
    );
  });
});

/** Applies the events one at a time. Unless something is taken back, what was concluded stays as it was. */
function checkGrowth(events: readonly LogEvent[]) {
  const conversation = Conversation.from(events.slice(0, 1));
  let before: readonly Episode[] = [];
  for (const event of events.slice(1)) {
    conversation.apply(event);
    const { all } = conversation.reader(Episodes);
    const tiles = all.every(({ from, to }, index) => from === (all[index - 1]?.to ?? 0) + 1 && from <= to);
    expect(tiles && (all.at(-1)?.to ?? 0)).toBe(conversation.turns.length);
    if (!['rewind', 'undo', 'episode'].includes(event.type))
      expect(before.filter((episode, index) => episode.concluded && episode !== all[index])).toEqual([]);
    before = all;
  }
  const inSlices = Conversation.from(events).reader(Episodes);
  while (!inSlices.catchUp(() => true));
  expect(inSlices.all).toEqual(before);
}

describe('as turns arrive', () => {
  const growing: ((story: Story) => unknown)[] = [
    (story) => story.change(),
    (story) => story.otherChange(),
    (story) => story.prompt('yes'),
    (story) => story.prompt('/login'),
    (story) => story.prompt('Which databases could replace the current storage?'),
    (story) => story.answer('Either would do.'),
    (story) => story.read(`src/${story.next}.ts`, LONG),
    (story) => story.edit(`src/${story.next % 5}.ts`),
    (story) => story.fail(),
    (story) => story.pass(),
    (story) => story.commit(),
    (story) => (story.now += 3 * 3_600_000),
    (story) => story.apply({ type: 'clear' }),
  ];
  const takingBack: typeof growing = [
    (story) => story.apply({ type: 'undo', at: story.now }),
    (story) => story.mark(Math.ceil(story.next / 2), story.next % 3 > 0),
    (story) => story.apply({ type: 'rewind', at: story.now, abandoned: [story.next - 1], revived: [] }),
  ];

  it.each([
    ['concluded episodes never change', growing],
    ['the episodes are those of a fresh reading, also after undo and rewind', [...growing, ...takingBack]],
  ])('%s', (_, steps) => {
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...steps.keys()), { maxLength: 40, size: 'max' }), (chosen) => {
        const story = new Story().prompt('Renew the session token before it expires');
        for (const index of chosen) steps[index]!(story);
        checkGrowth(story.conversation.events);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it.for(corpusFiles())('holds on %s', async (path) => {
    const { conversation } = await Transcript.open(path, {});
    checkGrowth(conversation.events);
    expect(conversation.reader(Episodes).all.length).toBeLessThanOrEqual(40);
  });
});
