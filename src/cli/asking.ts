// What the agent asks, answered in the terminal or for a user who is not there.

import { createInterface } from 'node:readline/promises';
import type { Question } from '../open/running/approvals';
import type { Decision } from '../protocol';
import type { Asked } from '../views';
import { printable } from './printing';

/** `yes` approves in advance. It answers no question, and means that nobody waits at the terminal. */
export async function decide({ approval, alwaysAsks }: Question, yes = false): Promise<Decision> {
  const isAlone = yes || !process.stdin.isTTY;
  if (approval.questions) {
    if (isAlone) return { allow: false, cause: 'Nobody is there to answer.' };
    const answers: string[] = [];
    for (const asked of approval.questions) answers.push(await answerTo(asked));
    return { allow: true, answers };
  }
  if (yes && !alwaysAsks) return { allow: true };
  if (isAlone) {
    return {
      allow: false,
      cause: alwaysAsks
        ? `${approval.reason} Nobody is there to approve it.`
        : 'Nobody is there to approve it, and --yes was not given.',
    };
  }
  const what = `${approval.tool}${approval.background ? ', in the background' : ''}: ${approval.subject}`;
  const answer = await typed(
    `${[approval.subagent && `Asked by the subagent "${approval.subagent}"`, approval.reason, what].filter(Boolean).join('\n')}\nAllow? [y/N] `,
  );
  return /^y(es)?$/i.test(answer) ? { allow: true } : { allow: false };
}

async function answerTo({ question, options, multiple }: Asked): Promise<string> {
  const listed = options.map(
    ({ label, description }, index) => `  ${index + 1}. ${label}${description ? `: ${description}` : ''}`,
  );
  const how = options.length === 0 ? 'Your answer' : `${multiple ? 'Numbers' : 'A number'}, or your own answer`;
  const answer = await typed([question, ...listed, `${how}: `].join('\n'));
  const chosen = answer.split(/[\s,]+/).map((word) => options[Number(word) - 1]?.label);
  return chosen.every(Boolean) ? chosen.join('\n') : answer;
}

async function typed(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(printable(prompt)).catch(() => '');
  terminal.close();
  return answer.trim();
}
