// Which conversations wait for an answer that the user cannot see being asked for.

import type { OpenConversation } from '../open/open-conversation';
import type { Question } from '../open/running/approvals';
import type { Approval } from '../views';
import type { Host } from './host';

const NEEDS: Record<string, string> = { ask: 'has a question', plan: 'has a plan for you' };

export interface Waiting {
  open: OpenConversation;
  /** The end of a sentence that starts with its title. */
  need: string;
  /** The user has neither seen it nor been told of it. */
  isNews: boolean;
}

export class Attention {
  private readonly known = new WeakSet<Question>();

  constructor(private readonly host: Host) {}

  /** Each question is news at most once. */
  review(isSidebarVisible: boolean): Waiting[] {
    const { shown, all, status } = this.host;
    const inSight = isSidebarVisible && !status.replay ? shown?.question : undefined;
    // A subagent asks through its parent, which is open for as long as it runs.
    return all.flatMap((open) => {
      const { question } = open;
      if (!question || open.isSubagent) return [];
      const isNews = !this.known.has(question);
      this.known.add(question);
      return question === inSight ? [] : [{ open, need: needOf(question.approval), isNews }];
    });
  }
}

function needOf({ tool }: Approval): string {
  return NEEDS[tool] ?? 'needs approval';
}
