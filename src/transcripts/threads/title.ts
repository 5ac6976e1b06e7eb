import { textOf } from '../../conversation/blocks';
import { oneLine } from '../../conversation/format';
import { TITLE_LENGTH } from '../../recording';
import type { UserContent } from '../lines/content';
import { type Entry, stringOf } from '../lines/entry';

const RANK = { command: 1, prompt: 2, generated: 3, custom: 4 };

/** The user's latest name for the conversation, else the client's, else its first prompt that is not a command. */
export class Title {
  text: string | undefined;
  private rank = 0;

  /** True if the title changed. */
  takeEntry(entry: Entry): boolean {
    if (entry.type === 'custom-title') return this.offer(stringOf(entry.customTitle), RANK.custom);
    return entry.type === 'ai-title' && this.offer(stringOf(entry.aiTitle), RANK.generated);
  }

  takePrompt({ own, isCommand }: UserContent): boolean {
    const rank = isCommand ? RANK.command : RANK.prompt;
    return rank > this.rank && this.offer(textOf(own), rank);
  }

  /** It says more than the name of a command. */
  get isTelling(): boolean {
    return this.rank > RANK.command;
  }

  private offer(candidate: string | undefined, rank: number): boolean {
    const text = oneLine(candidate ?? '', TITLE_LENGTH);
    if (!text || rank < this.rank) return false;
    const changed = text !== this.text;
    this.text = text;
    this.rank = rank;
    return changed;
  }
}
