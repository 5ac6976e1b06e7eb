import type { Project } from '../../agent/project/project';
import type { OpenConversation } from '../open-conversation';
import { projectOf } from '../project-of';

const MOST_TOLD = 5;

/** Tells the user of rules, skills and server files that cannot be used. They are read often, so each is told once. */
export class FileProblems {
  private readonly told = new Set<string>();
  private waiting: string[] = [];

  constructor(private readonly open: OpenConversation) {}

  /** What goes wrong in reading it waits for `tell`. */
  project(): Project {
    return projectOf(this.open.services, (text) => {
      if (!this.told.has(text)) this.waiting.push(text);
      this.told.add(text);
    });
  }

  /** In one notice, after `first`, since a second would take its place. */
  tell(first = ''): void {
    const { waiting } = this;
    this.waiting = [];
    const more = waiting.length > MOST_TOLD ? `There are ${waiting.length - MOST_TOLD} more like these.` : '';
    const text = [first, ...waiting.slice(0, MOST_TOLD), more].filter(Boolean).join('\n');
    if (text) this.open.tell(text);
  }
}
