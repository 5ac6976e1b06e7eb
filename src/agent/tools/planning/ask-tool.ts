// The ask tool. The answers are the user's words, so they follow its result in the user's role.

import * as z from 'zod';
import { answerLabel } from '../../../conversation/turn';
import { UNANSWERED } from './unanswered';
import { defineTool } from '../tool';
import { textOutput } from '../tool-output';

const option = z.object({ label: z.string().trim().min(1).max(200), description: z.string().max(1_000).nullish() });
const question = z.object({
  question: z.string().trim().min(1).max(2_000),
  options: z.array(option).max(8).nullish(),
  multiple: z.boolean().nullish(),
});
const CHOOSE = 'Choose what is most sensible, and say what you assumed.';

export const askTool = defineTool({
  name: 'ask',
  schema: z
    .strictObject({ questions: z.array(question).min(1).max(4) })
    .describe(
      'Ask the user up to four questions and wait. Only for a choice that is theirs and that the project cannot settle. They can always type an answer of their own.',
    ),
  prepare({ questions: given }, { consult }) {
    if (!consult) throw new Error(`You cannot ask the user from here. ${CHOOSE}`);
    const questions = given.map(({ question, options, multiple }) => ({
      question,
      options: (options ?? []).map(({ label, description }) => ({ label, description: description || undefined })),
      multiple: multiple === true,
    }));
    const subject = questions[0]!.question;
    return {
      access: 'read',
      subject,
      async run(signal) {
        const decision = await consult({ tool: 'ask', subject, questions }, signal);
        if (!decision.allow && signal.aborted) return UNANSWERED;
        if (!decision.allow && decision.byMessage)
          return { ...textOutput('The user replied with a message, which follows this result.'), detail: 'replied' };
        const said = questions.flatMap((_, index) => {
          const words = decision.allow && decision.answers?.[index]?.trim();
          return words ? { words, label: answerLabel(index) } : [];
        });
        if (said.length === 0) {
          const why = (!decision.allow && decision.cause) || 'The user chose not to answer.';
          return { ...textOutput(`${why} ${CHOOSE}`), detail: 'no answer' };
        }
        const rest = said.length < questions.length ? ` The other questions were left to you. ${CHOOSE}` : '';
        return { ...textOutput(`The user's answers follow this result.${rest}`), said, detail: 'answered' };
      },
    };
  },
});
