// What the user has asked for while the agent's turn was under way. It happens in the order that it was asked for.

import { answerOpenCalls } from '../../agent/run-calls';
import { textBlock } from '../../conversation/blocks';
import type { OpenConversation } from '../open-conversation';
import { type Prompt, recordPrompt } from './prompts';

export const INTERRUPTED = 'Not run: the conversation was interrupted first.';

interface Change {
  make: () => void;
  /** Absent on what the user does not see, which waits for nothing. */
  label: string | undefined;
  /** It came after a message, so it waits for the answer: a clear must not take that message or its context. */
  isHeld: boolean;
}

type Entry = Change | Prompt;

export class Queue {
  private entries: Entry[] = [];

  constructor(private readonly open: OpenConversation) {}

  /** Those behind a held change do not count yet. */
  get hasPrompts(): boolean {
    return this.due.some(isPrompt);
  }

  get labels(): string[] {
    return this.listed.map((entry) => (isPrompt(entry) ? entry.text || 'an image' : entry.label!));
  }

  addPrompt({ text, images }: Prompt): void {
    this.entries.push({ text: this.open.services.toolbox().redact(text), images });
    this.open.changed();
  }

  addChange(make: () => void, label: string | undefined): void {
    const change = { make, label, isHeld: label !== undefined && this.entries.some(isPrompt) };
    this.entries.splice(label ? this.entries.length : this.due.length, 0, change);
    this.open.changed();
  }

  /** By its place among the labels. */
  cancel(index: number): void {
    this.remove(this.listed.slice(index, index + 1));
  }

  makeChanges(): void {
    for (const { make } of this.remove(this.due.filter(isChange))) {
      try {
        make();
      } catch (error) {
        this.open.fail(error);
      }
    }
  }

  /** Every message that was sent has its answer. */
  answered(): void {
    for (const entry of this.entries) {
      if (isPrompt(entry)) return;
      entry.isHeld = false;
    }
  }

  /** The run has ended, so what waits for an answer will not get one. */
  dropHeld(): void {
    const labels = this.remove(this.entries.filter(isChange)).map(({ label }) => label);
    if (labels.length > 0) this.open.tell(`Not done, since the message before it has no answer: ${labels.join(', ')}`);
  }

  /** Resolves to whether there were any. One that cannot be stored stays in the queue. */
  async storePrompts(): Promise<boolean> {
    const hadPrompts = this.hasPrompts;
    for (let prompt = this.due.find(isPrompt); prompt; prompt = this.due.find(isPrompt)) {
      await this.store(prompt);
      this.remove([prompt]);
    }
    return hadPrompts;
  }

  takeBackPrompts(): Prompt[] {
    return this.remove(this.entries.filter(isPrompt));
  }

  private async store(prompt: Prompt): Promise<void> {
    const { open } = this;
    answerOpenCalls(open, INTERRUPTED);
    if (open.conversation.cwd === open.services.workspace) return recordPrompt(open, prompt);
    // The window closed before the move to its folder was approved, so nothing of that folder goes with the prompt.
    open.append(
      open.recorder.prompt([...prompt.images, ...(prompt.text.trim() ? [textBlock(prompt.text)] : [])], open.now()),
    );
  }

  private remove<Removed extends Entry>(removed: Removed[]): Removed[] {
    if (removed.length === 0) return removed;
    this.entries = this.entries.filter((entry) => !removed.includes(entry as Removed));
    this.open.changed();
    return removed;
  }

  private get due(): Entry[] {
    const held = this.entries.findIndex((entry) => isChange(entry) && entry.isHeld);
    return held < 0 ? this.entries : this.entries.slice(0, held);
  }

  private get listed(): Entry[] {
    return this.entries.filter((entry) => isPrompt(entry) || entry.label);
  }
}

function isChange(entry: Entry): entry is Change {
  return 'make' in entry;
}

function isPrompt(entry: Entry): entry is Prompt {
  return !isChange(entry);
}
