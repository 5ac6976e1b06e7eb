// Decides whether a call runs, asks or is refused. It sees the call and the user's rules, and nothing from the context.

import type { Approval, ApprovalMode } from '../../protocol';
import { isCovered, prefixFor } from './prefixes';
import type { PreparedCall } from './types';

export interface Rules {
  mode: ApprovalMode;
  prefixes: readonly string[];
  trusted: boolean;
}

export type Judgement =
  | { verdict: 'allow' }
  /** With `always`, approving everything in advance does not answer it. */
  | { verdict: 'ask'; approval: Omit<Approval, 'id'>; always: boolean }
  | { verdict: 'deny'; reason: string };

export function judge(call: PreparedCall, { mode, prefixes, trusted }: Rules): Judgement {
  const { tool, subject, access, change, concern, commands } = call;
  if (!trusted)
    return { verdict: 'deny', reason: 'This workspace is not trusted, so no tool runs. Ask the user to trust it.' };
  if (mode === 'plan' && access !== 'read') {
    return {
      verdict: 'deny',
      reason:
        'Plan mode is read-only: no edits and no commands. Use read, grep and glob, then give the user your plan.',
    };
  }
  const approval = { tool, subject, change };
  if (concern) return { verdict: 'ask', approval: { ...approval, reason: concern }, always: true };
  if (access === 'read' || (access === 'edit' && mode === 'acceptEdits')) return { verdict: 'allow' };
  if (!commands?.length) return { verdict: 'ask', approval, always: false };

  const uncovered = commands.filter((words) => !prefixes.some((prefix) => isCovered(words, prefix)));
  if (uncovered.length === 0) return { verdict: 'allow' };
  // A prefix is offered only if it would have let this whole line through.
  const prefix = prefixFor(uncovered[0]!);
  const suffices = prefix !== undefined && uncovered.every((words) => isCovered(words, prefix));
  return { verdict: 'ask', approval: suffices ? { ...approval, always: [prefix] } : approval, always: false };
}
