// The plan tool: the user approves a plan, edits it or turns it down.

import * as z from 'zod';
import { EDITED_PLAN } from '../../../conversation/turn';
import type { Decision } from '../../../protocol';
import type { ToolOutput } from '../../../recording';
import { UNANSWERED } from './unanswered';
import { defineTool } from '../tool';
import { textOutput } from '../tool-output';

/** A ledger holds a plan of this length whole. */
const LONGEST_PLAN = 24_000;

export const planTool = defineTool({
  name: 'plan',
  schema: z
    .strictObject({ plan: z.string().trim().min(1).max(LONGEST_PLAN).describe('Markdown, with a title') })
    .describe(
      'Show a plan and wait for the user to approve, edit or turn it down. Approval ends plan mode. Use it only in plan mode, or when asked for a plan. Make it enough to work from alone: files, steps and checks.',
    ),
  prepare({ plan }, { consult }) {
    if (!consult) throw new Error('You cannot ask the user from here. Give the plan as your answer.');
    return {
      access: 'read',
      subject: plan,
      async run(signal) {
        const decision = await consult({ tool: 'plan', subject: plan }, signal);
        return !decision.allow && signal.aborted ? UNANSWERED : outputOf(decision, plan);
      },
    };
  },
});

function outputOf(decision: Decision, plan: string): ToolOutput {
  if (decision.allow) {
    const words = decision.plan?.trim();
    const goOn = 'Plan mode is off. Carry it out.';
    if (!words || words === plan) return { ...textOutput(`The user approved the plan. ${goOn}`), detail: 'approved' };
    return {
      ...textOutput(`The user edited the plan and approved their version, which follows this result. ${goOn}`),
      said: [{ words, label: EDITED_PLAN }],
      detail: 'edited',
    };
  }
  const { cause, reason, byMessage } = decision;
  if (byMessage) {
    const text =
      'The user replied with a message, which follows this result. The plan is not approved, so show it again, changed as they ask, before you carry it out.';
    return { ...textOutput(text, true), outcome: 'denied', detail: 'replied' };
  }
  if (cause)
    return { ...textOutput(`${cause} Do not carry it out. Give the plan as your answer.`, true), outcome: 'denied' };
  const next = reason ? 'Their reason follows this result.' : 'Ask what they want instead.';
  return {
    ...textOutput(`The user turned the plan down. Do not carry it out. ${next}`, true),
    outcome: 'denied',
    detail: 'turned down',
    said: reason ? [{ words: reason, label: 'on turning the plan down' }] : undefined,
  };
}
