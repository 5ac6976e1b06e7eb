import type { ToolOutput } from '../../../recording';
import { textOutput } from '../tool-output';

/** A stop, or a window that closes, is neither a yes nor a no. */
export const UNANSWERED: ToolOutput = {
  ...textOutput('Not answered: the agent was stopped first. Make the call again if you still need the answer.', true),
  outcome: 'denied',
};
