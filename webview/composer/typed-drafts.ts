// What is typed belongs to the conversation that it was typed in, and waits there while the user is in another.

import { signal } from '@preact/signals';
import type { ImageBlock } from '../../src/conversation/blocks';
import type { Activity, Header } from '../../src/views';
import type { Bridge } from '../state/bridge';
import { LARGEST_SAVED, sizeOf } from './images';

export interface SetAside {
  text: string;
  images: ImageBlock[];
}

/** What was put into the question or the plan with this id, and the same as a message. */
export interface TypedAnswer {
  id: string;
  draft: unknown;
  message: string;
}

/** The owner of a draft that would start a new conversation. */
const NEW = '';

export class Drafts {
  readonly text = signal('');
  readonly images = signal<ImageBlock[]>([]);
  private readonly aside: Map<string, SetAside>;

  constructor(private readonly bridge: Bridge) {
    const { draft = '', images = [], draftsAside = {} } = bridge.saved;
    this.text.value = draft;
    this.images.value = images;
    this.aside = new Map(Object.entries(draftsAside));
  }

  setText(draft: string): void {
    this.text.value = draft;
    this.bridge.save({ draft });
  }

  setImages(images: ImageBlock[]): void {
    this.images.value = images;
    this.bridge.save({ images: savable(images) });
  }

  /** Puts text that was not taken before what has been typed since. */
  takeBack(text: string): void {
    this.setText([text, this.text.value].filter(Boolean).join('\n\n'));
  }

  answerIn(conversation: string): TypedAnswer | undefined {
    return this.bridge.saved.answers?.[conversation];
  }

  setAnswer(conversation: string, answer: TypedAnswer | undefined): void {
    this.bridge.save({ answers: { ...this.bridge.saved.answers, [conversation]: answer } });
  }

  /** A stop or a reload ends a question, and must not take the user's words with it. */
  rescueAnswer(conversation: string, activity: Activity): void {
    const answer = this.answerIn(conversation);
    if (!answer || (activity.state === 'asking' && activity.approval.id === answer.id)) return;
    this.setAnswer(conversation, undefined);
    this.takeBack(answer.message);
  }

  /** Another conversation is on screen, or none. One that has no composer leaves the draft where it is. */
  enter(conversation: string | null, header: Header | null, turnCount: number): void {
    if (header?.source === 'transcript' || header?.isSubagent) return;
    const owner = header?.source === 'agent' ? conversation! : NEW;
    const { draftOwner: before = owner } = this.bridge.saved;
    this.bridge.save({ draftOwner: owner });
    // The first message has just made this conversation, and the user is typing on.
    if (owner === before || (before === NEW && turnCount === 0 && !this.aside.has(owner))) return;

    const left = { text: this.text.value, images: this.images.value };
    if (left.text || left.images.length > 0) this.aside.set(before, left);
    const { text = '', images = [] } = this.aside.get(owner) ?? {};
    this.aside.delete(owner);
    this.setText(text);
    this.setImages(images);
    const kept = [...this.aside].map(([key, each]) => [key, { ...each, images: savable(each.images) }]);
    this.bridge.save({ draftsAside: Object.fromEntries(kept) });
  }
}

function savable(images: ImageBlock[]): ImageBlock[] {
  return sizeOf(images) <= LARGEST_SAVED ? images : [];
}
