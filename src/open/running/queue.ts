// What the user has asked for while the agent's turn was under way. Changes go first, so that a clear takes no prompt with it.

import type { OpenConversation } from '../open-conversation';
import { type Prompt, recordPrompt } from './prompts';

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
      await recordPrompt(this.open, prompt);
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

  private get listed(): (Change | Prompt)[] {
    return [...this.changes.filter(({ label }) => label), ...this.prompts];
  }
}
