// The module that Claude Code loads. The client reads this file's source to list what the plugin hooks and calls,
// so each use of `$` is written out here, and nowhere else.

import type { Client } from './client/claude-client';
import type { ModApi, On } from './client/mod-api';
import { Session } from './session';

function clientOf($: ModApi): Client {
  const failed = (error: unknown): void => $.ui.log(String(error), { to: 'debug' });
  return {
    version: async () => (await $.session.version()).version,
    transcriptPath: async () => (await $.session.info()).transcriptPath,
    projectFolder: () => $.session.root(),
    hasScreen: async () => (await $.session.surfaces()).length > 0,
    usage: () => $.session.usage(),
    compactsByItself: async () =>
      (await $.session.usage({ breakdown: 'summary' })).context.breakdown?.isAutoCompactEnabled === true,
    threshold: () => $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE'),
    setThreshold: (percent) => $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent),
    runCompact: (args) => $.command.run({ command: 'compact', args }),
    addTool: (tool) => $.tool.register(tool),
    addCommand: (command) => $.command.register(command),
    tellUser: (text) => $.ui.log(text),
    tellModel: (text) => $.session.append({ message: { type: 'user', content: [{ type: 'text', text }] } }),
    prompt: (text) => $.prompt.submit({ text }),
    record: (data) => $.session.append({ message: { type: 'system', name: 'squashline.rewrite', content: [], data } }),
    markRewind: () =>
      $.session.append({ message: { type: 'system', name: 'squashline.rewind', content: [], data: {} } }),
    fork: (prompt) => $.model.fork({ prompt }),
    read: (path) => $.fs.read(path),
    readBase64: async (path, offset, length) => (await $.fs.read(path, { as: 'bytes', offset, length })).base64,
    write: (path, text) => $.fs.write(path, text),
    rename: (from, to) => $.fs.rename(from, to),
    remove: (path) => $.fs.remove(path),
    exists: (path) => $.fs.exists(path),
    list: (path) => $.fs.list(path),
    sleep: (milliseconds) => $.clock.sleep(milliseconds),
    later: (act, milliseconds = 0) => void $.clock.after(milliseconds, () => act().catch(failed)),
    every: (milliseconds, act) => void $.clock.every(milliseconds, () => act().catch(failed)),
  };
}

export function register(on: On, options: Record<string, unknown>): void {
  const session = new Session(options);

  on('session.start', async ($, e, next) => {
    await session.start(clientOf($));
    return next(e);
  });
  on('session.end', async ($, e, next) => {
    await session.end(clientOf($));
    return next(e);
  });
  on('session.load', ($, e, next) => session.load(clientOf($), () => next(e)));

  on('classic.SessionStart', ($, e, next) => {
    session.rewriter.isHeard = true;
    return next(e);
  });
  on('prompt.submit', ($, e, next) => {
    session.submitting(e.origin.kind, e.turnId === undefined && e.command === undefined);
    return next(e);
  });
  on('classic.UserPromptSubmit', async ($, e, next) => {
    session.rewriter.isHeard = true;
    const result = await next(e);
    const notes = await session.afterPrompt(clientOf($));
    return { ...result, additionalContext: [...(result.additionalContext ?? []), ...notes] };
  });
  on('classic.PostToolBatch', async ($, e, next) => {
    const result = await next(e);
    const [call] = e.tool_calls;
    if (e.agent_id || !call) return result;
    const notes = await session.afterCalls(clientOf($), call.tool_use_id);
    return { ...result, additionalContext: [...(result.additionalContext ?? []), ...notes] };
  });
  on('session.append', { door: ['prompt', 'delivery', 'command'] }, ($, e, next) => {
    if (!e.agentId) session.appending(e);
    return next(e);
  });

  on('turn.start', ($, e, next) => {
    if (!e.agentId) session.rewriter.turnStarted();
    return next(e);
  });
  on('turn.step', async function* ($, e, next) {
    if (!e.agentId) await session.requesting(clientOf($));
    return yield* next(e);
  });
  on('turn.complete', async ($, e, next) => {
    const result = await next(e);
    if (!e.agentId) await session.turnEnded(clientOf($), e.reason === 'answer');
    return result;
  });

  // Before the user is asked to approve a call that could only be refused.
  on('tool.call', { tool: 'mcp__squashline__compact_scope' }, ($, e, next) => session.scopeRefusal(e) ?? next(e));
  // Our tools need no approval, unless a rule or a hook of the user's has spoken.
  on('tool.check', { tool: 'mcp__squashline__recall' }, async ($, e, next) => {
    const verdict = await next(e);
    return verdict.decision === 'deny' || verdict.rule || verdict.hook ? verdict : { decision: 'allow' };
  });
  on('tool.check', { tool: 'mcp__squashline__compact_scope' }, async ($, e, next) => {
    const verdict = await next(e);
    return verdict.decision === 'deny' || verdict.rule || verdict.hook ? verdict : session.approval();
  });
  on('tool.run', { tool: 'mcp__squashline__recall' }, ($, e) => session.recall(clientOf($), e));
  on('tool.run', { tool: 'mcp__squashline__compact_scope' }, ($, e) => session.compactScope(clientOf($), e));
  on('command.run', { command: 'squash' }, ($, e) => session.command(clientOf($), 'squash', e.args));
  on('command.run', { command: 'handoff' }, ($, e) => session.command(clientOf($), 'handoff', e.args));

  // Where this gives no answer, the client summarizes the whole conversation.
  on('session.compact', ($, e, next) => session.compact(clientOf($), e, () => next(e))).catch(($, e, next) =>
    session.rewriter.asked(e) ? session.rewriter.failed(clientOf($), e, next.error.message) : next(e),
  );
}
