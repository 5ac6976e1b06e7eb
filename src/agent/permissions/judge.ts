// Decides whether a call runs, asks or is refused. It sees the call and the user's rules, and nothing from the context.

import type { Approval, ApprovalMode } from '../../views';
import type { PreparedCall } from '../tools/workspace';
import { isMet } from './rules';

export interface Rules {
  mode: ApprovalMode;
  /** The rules that Always has added. */
  prefixes: readonly string[];
  trusted: boolean;
}

export type Judgement =
  | { verdict: 'allow' }
  /** With `always`, approving everything in advance does not answer it. */
  | { verdict: 'ask'; approval: Omit<Approval, 'id'>; always: boolean }
  | { verdict: 'deny'; reason: string };

export const UNTRUSTED = 'This workspace is not trusted, so no tool runs. Ask the user to trust it.';

/** More would be approved unread. */
const MOST_OFFERED = 5;

export function judge(call: PreparedCall, { mode, prefixes, trusted }: Rules): Judgement {
  const { tool, subject, access, change, concern, needs } = call;
  if (!trusted) return { verdict: 'deny', reason: UNTRUSTED };
  const onlyReads = access === 'read' || needs?.length === 0;
  if (mode === 'plan' && !onlyReads) {
    return {
      verdict: 'deny',
      reason:
        'Plan mode is read-only: no edits, and only commands that are known to read, such as ls or git log, with no variables or substitutions. Look with those or with read, grep and glob, then give the user your plan.',
    };
  }
  const approval = { tool, subject, change };
  if (concern) return { verdict: 'ask', approval: { ...approval, reason: concern }, always: true };
  if (onlyReads || (access === 'edit' && mode === 'acceptEdits')) return { verdict: 'allow' };
  if (!needs) return { verdict: 'ask', approval, always: false };

  const missing = needs.filter((need) => !isMet(need, prefixes)).map(({ rule }) => rule);
  if (missing.length === 0) return { verdict: 'allow' };
  // Rules are offered only if they would have let this whole line through.
  const rules = [...new Set(missing)];
  const suffice = rules.every((rule) => rule !== undefined) && rules.length <= MOST_OFFERED;
  return { verdict: 'ask', approval: suffice ? { ...approval, always: rules } : approval, always: false };
}
