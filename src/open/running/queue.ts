// What the user has asked for while the agent's turn was under way. Changes go first, so that a clear takes no prompt with it.

import { answerOpenCalls } from '../../agent/run-calls';
import { textBlock } from '../../conversation/blocks';
import type { OpenConversation } from '../open-conversation';
import { type Prompt, recordPrompt } from './prompts';

export const INTERRUPTED = 'Not run: the conversation was interrupted first.';

interface Change {
  make: () => void;
  label: string | undefined;
}

export class Queue {
  private changes: Change[] = [];
  private prompts: Prompt[] = [];

  constructor(private readonly open: OpenConversation) {}

  get hasPrompts(): boolean {
    return this.prompts.length > 0;
  }

  /** What the user sees of it, in the order that it will happen. */
  get labels(): string[] {
    return this.listed.map((entry) => ('make' in entry ? entry.label! : entry.text || 'an image'));
  }

  addPrompt({ text, images }: Prompt): void {
    this.prompts.push({ text: this.open.services.toolbox().redact(text), images });
    this.open.changed();
  }

  addChange(make: () => void, label: string | undefined): void {
    this.changes.push({ make, label });
    this.open.changed();
  }

  /** By its place among the labels. */
  cancel(index: number): void {
    const entry = this.listed[index];
    this.changes = this.changes.filter((change) => change !== entry);
    this.prompts = this.prompts.filter((prompt) => prompt !== entry);
    this.open.changed();
  }

  makeChanges(): void {
    for (const { make } of this.changes.splice(0)) {
      try {
        make();
      } catch (error) {
        this.open.fail(error);
      }
    }
  }

  /** Resolves to whether there were any. One that cannot be stored stays in the queue. */
  async storePrompts(): Promise<boolean> {
    const hadPrompts = this.hasPrompts;
    for (let prompt = this.prompts[0]; prompt; prompt = this.prompts[0]) {
      await this.store(prompt);
      if (this.prompts[0] === prompt) this.prompts.shift();
      this.open.changed();
    }
    return hadPrompts;
  }

  takeBackPrompts(): Prompt[] {
    const prompts = this.prompts.splice(0);
    this.open.changed();
    return prompts;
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

  private get listed(): (Change | Prompt)[] {
    return [...this.changes.filter(({ label }) => label), ...this.prompts];
  }
}
