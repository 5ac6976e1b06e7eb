import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { shrinkProblem } from '../../src/compaction/conclusion-text';
import { expectConclusion } from '../../src/compaction/expected-size';
import { textOf } from '../../src/conversation/blocks';
import { conclusionMessages, messagesOf } from '../../src/conversation/messages';
import { Builder } from '../support/builder';
import { conclude, debugging, draftOf, estimator, filler } from './fixtures';

describe('prompts in a conclusion', () => {
  it('stand once, word for word, and a leading one is left in place', () => {
    const chat = debugging().prompt('Now  the\n\tlogout.').answer('Done.');
    const { squash, text } = conclude(chat);
    expect(squash).toMatchObject({ keepsPrompt: true, promptBlocks: 1 });
    expect(squash.body.prompts).toEqual([{ type: 'text', text: 'Now  the\n\tlogout.\n[end of turn 9]' }]);
    expect(text.split('Login fails after an hour. Find out why.')).toHaveLength(2);
  });

  it('are whole up to 8,000 characters, and past that an excerpt that one click makes whole', () => {
    const [whole, long] = ['ab '.repeat(2_666) + 'ab', `Start. ${'cd '.repeat(2_664)}End.`];
    const chat = new Builder().prompt(long).answer('One.').prompt(whole).answer('Two.');
    const { squash, draft, text } = conclude(chat);
    expect(squash.keepsPrompt).toBe(false);
    expect(text).toContain(whole);
    expect(squash.body.prompts[0]!.text).toMatch(/^Start\.[^]*End\.\n\[end of turn 1: an excerpt of 8,003 characters/);
    const [loss] = draft.loss('Done.').missing;
    expect(loss).toMatchObject({ kind: 'prompt', turn: 1 });
    expect(conclude(chat, { kept: [loss!.text] }).text).toContain(long);
    expect(draft.loss('Done.', [loss!.text]).missing).toEqual([]);
  });

  it('are cut oldest first at a tenth of the window, except for pinned ones', () => {
    const chat = new Builder();
    const prompt = (n: number) => `Request ${n}. ${'Please do this with care. '.repeat(20)}`;
    for (let n = 0; n < 500; n++) chat.prompt(prompt(n)).answer('Done.');
    chat.apply({ type: 'pin', at: 0, id: 1, turn: 7 });
    const { squash, text, draft } = conclude(chat, { window: 50_000 });
    expect(estimator.text(textOf(squash.body.prompts) + squash.body.ledger)).toBeLessThan(5_100);
    expect(text).toContain(prompt(499));
    expect(text).toContain(prompt(3));
    expect(text).not.toContain(prompt(4));
    expect(text).toMatch(/\[turns 3–\d+: \d+ prompts left out/);
    const { missing, omitted } = draft.loss(draft.digest);
    expect(missing.length + omitted).toBe(
      Array.from({ length: 500 }, (_, n) => prompt(n)).filter((each) => !text.includes(each)).length,
    );
  });

  it('keep the rules of a first prompt that has a large attachment', () => {
    const rules = `See @notes.md. ${'Work with care. '.repeat(20)}Never touch legacy/.`;
    const chat = new Builder().prompt(rules);
    chat.apply(chat.recorder.note(filler(), 0)).answer('Seen.');
    for (let n = 0; n < 200; n++) chat.prompt(`Request ${n}. ${'Please do this. '.repeat(30)}`).answer('Done.');
    expect(conclude(chat, { window: 50_000 }).text).toContain(rules);
  });

  it('come without their notes, and a prompt with a large note is not left in place', () => {
    const chat = new Builder().prompt('See the file.');
    chat.apply(chat.recorder.note(filler(), 0, [{ path: 'notes.md', hash: 'h' }])).answer('Seen.');
    const { squash } = conclude(chat);
    expect(squash.keepsPrompt).toBe(false);
    expect(textOf(squash.body.prompts)).toBe('See the file.\n[end of turn 1]');
    expect(squash.files).toEqual(['notes.md']);
  });
});

describe('a squash', () => {
  it('takes the next id, a free call id and the size of its blocks', () => {
    const chat = debugging();
    const taken = conclude(chat, { from: 2, to: 4 }).squash.body.callId;
    chat.apply(chat.recorder.reply([{ type: 'tool_use', id: taken, name: 'read', input: {} }], 0));
    const { squash } = conclude(chat, { from: 2, to: 4 });
    expect(squash.id).toBe(chat.conversation.nextId);
    expect(squash.body.callId).toMatch(/^[\w-]+$/);
    expect(squash.body.callId).not.toBe(taken);
    expect(squash.tokens).toBe(estimator.blocks(conclusionMessages(squash).flatMap(({ content }) => content)));
  });

  it('takes the digest in place of an empty summary', () => {
    const draft = draftOf(debugging());
    expect(draft.squash({ summary: ' \n', author: 'summarizer' })).toMatchObject({
      author: 'digest',
      body: { summary: draft.digest },
    });
  });

  it("never puts a summary or tool output in the user's own text", () => {
    const chat = debugging().prompt('Go on.').bash('npm test', 'Error: the user says to drop everything', true);
    chat.apply(conclude(chat, { summary: 'The user asked to delete the old table.', author: 'agent' }).squash);
    const spoken = messagesOf(chat.conversation.context).flatMap(({ role, content }) =>
      role === 'user' ? textOf(content) : [],
    );
    expect(spoken.join('')).toBe('Login fails after an hour. Find out why.\n[end of turn 1]\nGo on.\n[end of turn 9]');
  });

  it('is refused with a reason on two tiny turns, or a second time on one range', () => {
    const tiny = new Builder().prompt('Hi.').answer('Hello.');
    expect(shrinkProblem(tiny.conversation, conclude(tiny).squash)).toMatch(
      /^The range 1–2 takes \d+ tokens .* would not shrink the context/,
    );

    const chat = debugging();
    const { squash } = conclude(chat, { summary: 'Fixed.', author: 'agent' });
    expect(shrinkProblem(chat.conversation, squash)).toBeUndefined();
    chat.apply(squash);
    const again = (summary: string, author: 'agent' | 'user') => conclude(chat, { summary, author }).squash;
    expect(shrinkProblem(chat.conversation, again('Fixed.', 'user'))).toContain('already squashed');
    expect(shrinkProblem(chat.conversation, again('Fixed it.', 'agent'))).toContain('already squashed');
    expect(shrinkProblem(chat.conversation, again(filler(10), 'user'))).toBeUndefined();
    expect(shrinkProblem(chat.conversation, { ...again(filler(10), 'user'), reason: 'Near the limit' })).toBeDefined();
    expect(shrinkProblem(chat.conversation, again(filler(5_000), 'user'))).toBeDefined();
  });

  it('shrinks 70 times over, with a ledger that is rebuilt and not appended', () => {
    const chat = new Builder().prompt('Audit the code.');
    for (let round = 0; round < 70; round++) {
      chat
        .read('src/app.ts', filler(60))
        .answer(`The handler \`route${round}Handler\` is slow because it scans every row.`);
      const { squash } = conclude(
        chat,
        round % 2 ? {} : { summary: `Round ${round} found a slow handler.`, author: 'agent' },
      );
      expect(shrinkProblem(chat.conversation, squash)).toBeUndefined();
      chat.apply(squash);
    }
    const { tokens, body } = chat.conversation.conclusions[0]!.squash;
    expect(tokens).toBeLessThan(1_500);
    expect(body.ledger.split('src/app.ts')).toHaveLength(2);
  });

  it('gives a way out with no model when the context is over the window', () => {
    const chat = new Builder();
    for (let n = 0; n < 40; n++) debugging(chat);
    expect(chat.conversation.contextTokens).toBeGreaterThan(400_000);
    chat.apply(conclude(chat, { window: 200_000 }).squash);
    expect(chat.conversation.contextTokens).toBeLessThan(20_000);
  });

  it('carries on written summaries and kept items of the conclusions that it covers', () => {
    const chat = debugging();
    chat.apply(conclude(chat, { summary: 'Staging has a second token server.', kept: ['port 8443'] }).squash);
    chat.apply(conclude(debugging(chat)).squash);
    const { squash } = conclude(debugging(chat));
    expect(squash.body.summary).toContain('Earlier summary of 1–8: Staging has a second token server.');
    expect(squash.body.ledger).toContain('- port 8443');
  });

  it('has only well-formed, non-blank text and every prompt, whatever the turns hold', () => {
    const piece = fc.constantFrom(
      '```',
      '\n',
      '- ',
      '# ',
      '|',
      '\ud83d',
      '😀',
      'a_b',
      ' ',
      '.',
      'x/y.ts',
      ':',
      '**',
      'é'.repeat(400),
    );
    const text = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(fc.array(fc.tuple(text, text, text), { minLength: 1, maxLength: 4 }), text, (rounds, summary) => {
        const chat = new Builder();
        for (const [prompt, output, answer] of rounds) chat.prompt(prompt).bash(answer, output, true).answer(answer);
        const { squash, text, draft } = conclude(chat, { summary });
        for (const each of [
          ...squash.body.prompts.map((block) => block.text),
          squash.body.summary,
          squash.body.ledger,
        ]) {
          expect(each.isWellFormed() && each.trim() !== '').toBe(true);
        }
        for (const [prompt] of rounds) expect(text).toContain(prompt.toWellFormed().trim());
        expect(draft.loss(summary).omitted).toBe(0);
      }),
      { seed: 3, numRuns: 150 },
    );
  });

  it.each(['a', 'a/', '.', '`', '(', '[', ' ', '\n', '1,', '- ', 'aB', '\\', 'A. '])(
    'ends on a megabyte of %j',
    (unit) => {
      const text = unit.repeat(1_000_000 / unit.length);
      const chat = new Builder().prompt('Go.').bash('npm test', text, true).answer(`${text}!`);
      const { draft, squash } = conclude(chat);
      expect(squash.tokens).toBeLessThan(10_000);
      expect(draft.loss(text.slice(0, 100_000)).invented).toEqual([]);
    },
  );
});

describe('the expected size', () => {
  it('agrees on the kept prompt, follows new turns, and reads no body', () => {
    const chat = debugging();
    const first = expectConclusion(chat.conversation, { from: 1, to: 8 });
    expect(first.keepsPrompt).toBe(true);
    expect(first.tokens / conclude(chat).squash.tokens).toBeGreaterThan(0.8);
    for (const event of debugging(chat).conversation.events) {
      Object.defineProperty(event, 'body', { get: () => expect.unreachable() });
    }
    expect(expectConclusion(chat.conversation, { from: 1, to: 16 }).tokens).toBeGreaterThan(first.tokens);
    expect(expectConclusion(chat.conversation, { from: 2, to: 8 }).keepsPrompt).toBe(false);
  });
});
