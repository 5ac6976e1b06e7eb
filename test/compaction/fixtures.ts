import { estimatorFor } from '../../src/models/estimate';
import { conclusionText } from '../../src/compaction/conclusion-text';
import type { Author, Range } from '../../src/conversation/parts';
import { Builder } from '../support/builder';
import { draftOfRange } from '../support/rewrites';

export const estimator = estimatorFor('claude-sonnet-5-6');

export function filler(lines = 400) {
  return 'some ordinary line of a source file, with nothing to remember\n'.repeat(lines);
}

export function draftOf({ conversation }: Builder, range: Partial<Range> = {}, window = 1_000_000) {
  return draftOfRange(conversation, { from: 1, to: conversation.turns.length, ...range }, window);
}

export function conclude(
  chat: Builder,
  options: Partial<Range> & { summary?: string; author?: Author; kept?: string[]; window?: number } = {},
) {
  const { summary, author = summary ? 'user' : 'digest', kept, window, ...range } = options;
  const draft = draftOf(chat, range, window);
  const squash = draft.squash({ summary: summary ?? draft.digest, author, kept });
  return { draft, squash, ledger: squash.body.ledger, text: conclusionText(chat.conversation, squash) };
}

/** Eight turns: a failing test, a wrong guess, the cause and the fix. */
export function debugging(chat = new Builder()) {
  return chat
    .prompt('Login fails after an hour. Find out why.')
    .bash('npm test', `${filler()}AssertionError: expected 401 to be 200\nTests: 2 failed`, true)
    .read('src/clock.ts', `export function clockSkew() {}\n${filler()}`, 'Let me look at the clock.')
    .read(
      'src/auth/refresh.ts',
      `export function refreshToken() {}\n${filler()}`,
      'Clock drift is not the cause: `clockSkew` stays under 40 ms. Now let me read the refresh code.',
    )
    .calls([{ name: 'grep', input: { pattern: 'refreshLock' }, output: 'No matches.' }], {
      text: 'The root cause is that two calls of `refreshToken` race at src/auth/refresh.ts:42.',
    })
    .edit('src/auth/refresh.ts', 'let pending;', 'function shareRefresh(session: Session): Promise<Token> {\n}')
    .bash('npm test', 'Tests: 12 passed')
    .answer(
      'Fixed: concurrent refreshes now share one promise.\n\nI chose a promise rather than a mutex, since it needs no dependency.\n\nThe mobile client is not yet checked.',
    );
}
