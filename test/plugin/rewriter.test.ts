import { describe, expect, it, vi } from 'vitest';
import type { Client } from '../../src/plugin/client/claude-client';
import type { CompactEvent } from '../../src/plugin/client/mod-api';
import { type Change, Rewriter } from '../../src/plugin/rewriting/rewriter';

const AUTO: CompactEvent = { trigger: 'auto', messages: [] };

/** A client whose compactions reach no hook, and a change that waits in it. */
function waiting(fields: Partial<Change> = {}, hasScreen = true) {
  const state = { threshold: '70' as string | undefined };
  const calls = { runCompact: vi.fn(async () => {}), prompt: vi.fn(async () => {}), later: vi.fn() };
  const client = {
    ...calls,
    version: async () => '2.1.358',
    hasScreen: async () => hasScreen,
    compactsByItself: async () => true,
    threshold: async () => state.threshold,
    setThreshold: async (percent) => void (state.threshold = percent),
  } satisfies Partial<Client> as unknown as Client;
  const rewriter = Object.assign(new Rewriter(), { clientVersion: '2.1.358', isHeard: true });
  const settle = vi.fn();
  const change: Change = { askedBy: 'model', event: () => ({ type: 'undo', at: 0 }), settle, ...fields };
  rewriter.add(change);
  return { rewriter, client, change, settle, state, ...calls };
}

describe('asking the client for a compaction', () => {
  it.each([
    ['2.1.357', false],
    ['2.1.99', false],
    ['1.9.400', false],
    ['2.1.358', true],
    ['2.1.1000', true],
    ['2.10.0', true],
  ])('on version %s: %s', (clientVersion, isAllowed) => {
    const { refusal } = Object.assign(new Rewriter(), { clientVersion, isHeard: true });
    expect(refusal).toEqual(isAllowed ? undefined : expect.stringContaining(clientVersion));
  });

  it('needs a prompt first after the plugin is loaded again, and says so', () => {
    const rewriter = Object.assign(new Rewriter(), { clientVersion: '2.1.358' });
    expect(rewriter.refusal).toContain('send any prompt');
    rewriter.userPrompted();
    expect(rewriter.refusal).toContain('is not letting');
  });

  it('is never done again once the hook was not heard, and the task still goes on', async () => {
    const { rewriter, client, change, settle, runCompact, prompt } = waiting({ endsTurn: true });
    await Promise.all([rewriter.whenIdle(client), rewriter.whenIdle(client)]);
    await rewriter.whenIdle(client);
    expect(runCompact).toHaveBeenCalledOnce();
    expect(prompt).toHaveBeenCalledOnce();
    expect(settle).toHaveBeenCalledExactlyOnceWith(client, { problem: expect.any(String) });
    expect(() => rewriter.add(change)).toThrow('no other');
  });

  it('is not done when the guard has come since, and the task still goes on', async () => {
    const { rewriter, client, state, runCompact, prompt } = waiting({ endsTurn: true });
    rewriter.isHeard = false;
    await rewriter.afterCalls(client);
    await rewriter.whenIdle(client);
    expect(state.threshold).toBe('70');
    expect(runCompact).not.toHaveBeenCalled();
    expect(prompt).toHaveBeenCalledOnce();
  });

  it('is not done for a request that was withdrawn', async () => {
    const { rewriter, client, runCompact } = waiting({ isWithdrawn: async () => true });
    await rewriter.whenIdle(client);
    expect(runCompact).not.toHaveBeenCalled();
  });

  it("gives the user's threshold back when the client ignores ours, and tries no more", async () => {
    const { rewriter, client, change, settle, state } = waiting();
    await rewriter.afterCalls(client);
    expect(state.threshold).not.toBe('70');
    await rewriter.requesting(client);
    expect(settle).toHaveBeenCalledOnce();
    rewriter.add(change);
    await rewriter.afterCalls(client);
    expect(state.threshold).toBe('70');
  });

  it('lets nobody else compact on our threshold', async () => {
    const { rewriter, client, change } = waiting();
    await rewriter.afterCalls(client);
    for (const event of [
      { ...AUTO, agentId: 'other' },
      { ...AUTO, trigger: 'precompute' as const },
    ]) {
      rewriter.compacting(event);
      expect(rewriter.asked(event)).toBe(true);
      expect(await rewriter.answer(client, event, vi.fn())).toHaveProperty('skip');
    }
    expect(rewriter.isWaiting(change)).toBe(true);
    expect(rewriter.asked({ trigger: 'manual', messages: [] })).toBe(false);
  });

  it("skips when the squash fails, and leaves the client's next compaction alone", async () => {
    const { rewriter, client, state } = waiting();
    await rewriter.afterCalls(client);
    rewriter.compacting(AUTO);
    const answer = await rewriter.answer(client, AUTO, () => Promise.reject(new Error('Broken.')));
    expect(answer).toEqual({ skip: 'Nothing was squashed. Broken.' });
    expect(state.threshold).toBe('70');
    rewriter.compacting(AUTO);
    expect(rewriter.asked(AUTO)).toBe(false);
  });

  it('runs no command after the answer of a headless run', async () => {
    const { rewriter, client, runCompact } = waiting({}, false);
    await rewriter.turnEnded(client, true);
    await rewriter.whenIdle(client);
    expect(runCompact).not.toHaveBeenCalled();
  });

  it("keeps the advisor's squash for a headless run's next turn, unless another is asked for", async () => {
    const { rewriter, client, change, runCompact } = waiting({ askedBy: 'advisor' }, false);
    await rewriter.turnEnded(client, true);
    await rewriter.whenIdle(client);
    expect(runCompact).not.toHaveBeenCalled();
    expect(rewriter.isWaiting(change)).toBe(true);
    await rewriter.makeWay(client);
    expect(rewriter.obstacle).toBeUndefined();
  });

  it('lets no subagent compact that read our threshold just before it was put back', async () => {
    const { rewriter, client, settle } = waiting();
    const other = { ...AUTO, agentId: 'other' };
    await rewriter.afterCalls(client);
    rewriter.compacting(AUTO);
    await rewriter.answer(client, AUTO, async () => ({ rows: [], report: String(rewriter.asked(other)) }));
    await rewriter.requesting(client);
    expect(settle).toHaveBeenCalledWith(client, { rows: [], report: 'true' });
    expect(rewriter.asked(other)).toBe(false);
  });

  it("lifts a threshold of ours that it finds at its start, and leaves the user's", async () => {
    const { rewriter, client, state } = waiting();
    await new Rewriter().start(client);
    expect(state.threshold).toBe('70');
    await rewriter.afterCalls(client);
    await new Rewriter().start(client);
    expect(state.threshold).toBeUndefined();
  });

  it('does not take the task up in a conversation that took its place', async () => {
    const { rewriter, client, prompt, runCompact } = waiting({ endsTurn: true });
    runCompact.mockImplementation(() => rewriter.leave(client));
    await rewriter.whenIdle(client);
    expect(prompt).not.toHaveBeenCalled();
    expect(rewriter.refusal).toBeUndefined();
  });

  it('does not take up a task that a Stop hook kept going to its end', async () => {
    const { rewriter, client, prompt, runCompact } = waiting({ endsTurn: true });
    await rewriter.requesting(client);
    await rewriter.turnEnded(client, true);
    await rewriter.whenIdle(client);
    expect(runCompact).toHaveBeenCalledOnce();
    expect(prompt).not.toHaveBeenCalled();
  });

  it('does not take the task up again after the user has stopped it', async () => {
    const { rewriter, client, prompt } = waiting({ endsTurn: true });
    await rewriter.turnEnded(client, false);
    await rewriter.whenIdle(client);
    expect(prompt).not.toHaveBeenCalled();
  });
});
