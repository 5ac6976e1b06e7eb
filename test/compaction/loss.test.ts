import { describe, expect, it } from 'vitest';
import { lossForAgent } from '../../src/compaction/instructions';
import { Builder } from '../support/builder';
import { conclude, debugging, draftOf } from './fixtures';

describe('the loss report', () => {
  it('lists what is missing with its turn, and follows the summary and the kept items', () => {
    const draft = draftOf(debugging());
    const race = 'The root cause is that two calls of `refreshToken` race at src/auth/refresh.ts:42.';
    const drift = 'Clock drift is not the cause: `clockSkew` stays under 40 ms.';
    expect(draft.loss('Fixed.').missing).toEqual([
      { kind: 'line', text: 'src/auth/refresh.ts:42', turn: 5, sentence: race },
      { kind: 'value', text: '40 ms', turn: 4, sentence: drift },
    ]);
    expect(draft.loss(drift).missing).toHaveLength(1);
    expect(draft.loss('clockSkew is 140 ms, in refreshToken at src/auth/refresh.ts:421.').missing).toHaveLength(2);
    expect(draft.loss(drift, ['src/auth/refresh.ts:42']).missing).toEqual([]);
    expect(conclude(debugging(), { summary: 'Fixed.', kept: ['40 ms'] }).ledger).toContain(`- ${drift} (turn 4)`);
  });

  it('puts what the work turned on first, counts what it leaves out, and can keep each item', () => {
    const names = Array.from({ length: 400 }, (_, n) => `const helperNumber${n} = 1;`);
    const chat = new Builder().prompt('Go.').edit('a.ts', 'old', names.join('\n'));
    const draft = draftOf(chat.bash('npm test', [1, 2, 3, 4].map((n) => `TypeError: case ${n}`).join('\n'), true));
    const { missing, omitted } = draft.loss('Done.');
    expect(missing[0]).toEqual({ kind: 'error', text: 'TypeError: case 4', turn: 3 });
    expect(omitted).toBeGreaterThan(100);
    const after = draft.loss(
      'Done.',
      missing.map(({ text }) => text),
    );
    expect(after.omitted).toBe(omitted - missing.length);
  });

  it('flags names and paths that occur nowhere in the conversation', () => {
    const chat = debugging().prompt('Also see rotateKeys.').answer('Later.');
    const summary =
      'refreshToken, rotateKeys and renewSession in auth/refresh.ts and src/auth/renew.ts read/write/delete.';
    expect(draftOf(chat, { to: 8 }).loss(summary).invented).toEqual(['renewSession', 'src/auth/renew.ts']);
  });

  it('does not let the call that holds a summary, or a recall query, vouch for a name', () => {
    const chat = debugging().calls([{ name: 'recall', input: { query: 'renewSession' } }]);
    chat.calls([{ name: 'compact_scope', input: { summary: 'renewSession' }, output: null }]);
    expect(draftOf(chat).loss('renewSession').invented).toEqual(['renewSession']);
  });

  it('reports on a recorded compaction as it stands, with no ledger of ours', () => {
    const { draft, squash } = conclude(debugging());
    const body = { prompts: [], callId: 'c', summary: 'Fixed refreshToken in src/auth/refresh.ts.', ledger: 'None.' };
    const { missing } = draft.lossOf({ ...squash, author: 'client', keepsPrompt: false, body });
    expect(missing[0]).toEqual({ kind: 'prompt', text: 'Login fails after an hour. Find out why.', turn: 1 });
    expect(missing).toContainEqual({ kind: 'path', text: 'src/clock.ts', turn: 3 });
    expect(draft.lossOf(squash)).toEqual(draft.loss(draft.digest));
  });

  it('is given to the agent in a few lines, or not at all', () => {
    expect(lossForAgent({ missing: [], omitted: 0, invented: [] })).toBe('');
    expect(lossForAgent(draftOf(debugging()).loss('renewSession, clockSkew, 40 ms'))).toMatchInlineSnapshot(`
      "In your summary but nowhere in the conversation, so check before relying on them:
      - renewSession
      Not in the conclusion, but recall has them:
      - src/auth/refresh.ts:42 (turn 5): The root cause is that two calls of \`refreshToken\` race at src/auth/refresh.ts:42."
    `);
  });
});
