// What the user said through a call: the answers to a question tool, and the reason for a denial.

import { answersIn, denialReason } from '../../activity/claude-code/phrases';
import { roleOf } from '../../activity/roles';
import { answerLabel, type Turn } from '../../conversation/turn';
import { callsOf, inputOf, outputOf } from '../text/passages';
import { shortened } from '../text/quoting';
import { commandText, runOf } from './runs';

export interface Reply {
  /** What was asked or denied, for the ledger. */
  occasion: string;
  /** The user's own, which are copied as a prompt under this label. */
  words: string | undefined;
  label: string;
}

const QUESTION_LENGTH = 400;
const ANSWER_LENGTH = 80;

export function repliesIn(turn: Turn): Reply[] {
  return callsOf(turn).flatMap((step): Reply[] => {
    const role = roleOf(step.call.tool);
    // Our own tools keep the user's words apart. Those of Claude Code have them in their output.
    const said = role && step.result?.saidBlocks ? step.result.body.said : undefined;
    if (said && role === 'proposePlan') {
      const occasion = step.result?.outcome === 'ok' ? 'A plan was edited by the user' : 'A plan was turned down';
      return said.map((each) => ({ ...each, occasion }));
    }
    if (step.result?.outcome === 'denied') {
      // Another server's tool can return any text, that of a denial too.
      const words = role && denialReason(outputOf(step));
      const what = role === 'proposePlan' ? 'A plan' : commandText(runOf(step).command);
      return [{ occasion: `${what} was denied or interrupted`, words, label: 'on denying a call' }];
    }
    if (role !== 'question' || step.result?.outcome !== 'ok') return [];
    const asked = recordsIn(inputOf(step)['questions']);
    const answers = answersIn(
      outputOf(step),
      asked.map(({ question }) => String(question)),
    );
    return asked.map(({ question, options }, index) => {
      const words = said ? said.find(({ label }) => label === answerLabel(index))?.words : answers[index];
      const meaning = recordsIn(options).find(({ label }) => label === words)?.['description'];
      const offered = recordsIn(options)
        .map(({ label }) => String(label))
        .join(' / ');
      const answer = words ? `"${shortened(words, ANSWER_LENGTH)}"` : 'none was recorded';
      const about = typeof meaning === 'string' ? `offered as: ${meaning}` : offered && `the options were: ${offered}`;
      return {
        occasion: `Asked: ${shortened(String(question), QUESTION_LENGTH)} Answer: ${answer}${about && `; ${shortened(about, QUESTION_LENGTH)}`}`,
        words,
        label: answerLabel(index),
      };
    });
  });
}

/** A model can send anything where a list of objects belongs. */
export function recordsIn(value: unknown): Record<string, unknown>[] {
  return Array.isArray(value) ? value.filter((each) => typeof each === 'object' && each !== null) : [];
}
