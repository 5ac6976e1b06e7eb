import { expect, it } from 'vitest';
import { conclusionText } from '../../src/compaction/conclusion-text';
import { textOf } from '../../src/conversation/blocks';
import { squashableRange } from '../../src/conversation/range';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { Transcript } from '../../src/transcripts/transcript';
import { Builder } from '../support/builder';
import { draftOfRange, eventOf } from '../support/rewrites';
import { TranscriptBuilder } from '../support/transcript-builder';
import { conclude, debugging, filler } from './fixtures';

/** A transcript that begins with this conclusion, and has none of its turns. */
function resumed(squash: ReturnType<typeof conclude>['squash']) {
  const { body } = squash;
  const chat = new Builder({ source: 'transcript' }).prompt('Login fails.').prompt(textOf(body.prompts));
  chat.calls([{ name: 'compact_scope', input: { summary: body.summary }, output: body.ledger }]);
  return chat.apply({
    ...squash,
    from: 1,
    to: 3,
    keepsPrompt: true,
    body: { ...body, callId: 'call_3_0', kept: undefined },
  });
}

it('keeps every pin, rule and kept item through twenty rounds, in one ledger that stops growing', () => {
  let chat = debugging().prompt('Never touch legacy/.').answer('Noted.');
  chat.apply({ type: 'pin', at: 0, id: 1, turn: 9 }, { type: 'pin', at: 0, id: 2, turn: 3, text: 'Use tabs.' });
  let last = conclude(chat, { kept: ['40 ms'], window: 200_000 });
  const sizes = Array.from({ length: 20 }, () => {
    chat = debugging(resumed(last.squash));
    last = conclude(chat, { window: 200_000 });
    return last.ledger.length;
  });
  for (const text of [
    'Never touch legacy/.',
    'Use tabs.',
    'Kept from the turns:\n- Clock drift',
    'Files read:',
    '`npm test`:',
  ])
    expect(last.text.split(text), text).toHaveLength(2);
  expect(sizes.at(-1)).toBe(sizes.at(-5));
});

it('says of a carried check only when it was seen', () => {
  const { ledger, squash } = conclude(
    resumed(conclude(debugging()).squash).prompt('More.').read('b.ts', filler(2_000)),
  );
  expect(ledger).toContain('- `npm test`: ok, 12 passed (earlier turn 7)\n');
  expect(squash.body.summary).toContain('concurrent refreshes now share one promise');
  expect(squash.files).toEqual(['b.ts', 'src/clock.ts', 'src/auth/refresh.ts']);
});

it('takes over the pins of a ledger that was stored as text alone', () => {
  const { squash } = conclude(debugging());
  const ledger = `Turns 1–8 are squashed.\n${filler(2_000)}Pinned by the user:\nNote pinned at turn 3\n\`\`\`\nUse tabs.\n\`\`\``;
  const first = conclude(debugging(resumed({ ...squash, body: { ...squash.body, ledger, entries: undefined } })));
  expect(conclude(debugging(resumed(first.squash))).ledger.split('Use tabs.')).toHaveLength(2);
});

it('finds the entries again in a squashed copy', async () => {
  let transcript = await Transcript.open(new TranscriptBuilder().user('Go').read('first.ts').answer('Done.').write());
  transcript.append({ type: 'pin', at: 0, id: 1, turn: 2, text: 'Use tabs.' });
  for (let round = 0; round < 3; round++) {
    const { conversation } = transcript;
    const squash = draftOfRange(conversation, squashableRange(conversation)!).squash({ author: 'digest' });
    expect(conclusionText(conversation, squash).match(/Use tabs|Files read|first\.ts/g)).toHaveLength(3);
    transcript.append(eventOf(squash));
    transcript = await Transcript.open((await writeSquashed(transcript)).path);
  }
});

it('ends a carried job, and the text of a carried skill, when later turns do', () => {
  const first = new Builder({ source: 'transcript' }).prompt('Go.').read('a.ts', filler(2_000));
  first.apply(first.recorder.note('Loaded skill /s/tdd.md:\nTest first.', 0));
  const { squash, ledger } = conclude(first.bash('./serve', 'Command running in background with ID: b1.'));
  expect(ledger).toMatch(/Test first[^]*id b1/);
  const chat = resumed(squash).prompt('More.').read('b.ts', filler(2_000));
  chat.apply(chat.recorder.note('<task-notification><task-id>b1</task-id><status>completed</status>', 0));
  expect(conclude(chat).ledger).not.toMatch(/Test first|id b1/);
});
