import type { ImageBlock } from '../../src/conversation/blocks';
import type { Range } from '../../src/conversation/parts';
import type { Queries, Query, ToHost, ToWebview } from '../../src/protocol';
import type { SetAside, TypedAnswer } from '../composer/typed-drafts';
import type { SavedFolds } from './episode-folds';
import type { Position } from './viewport';

/** What outlives the page, which the editor destroys whenever the view is hidden. */
export interface Saved {
  draft?: string;
  images?: ImageBlock[];
  /** The conversation that those two were typed in, and what waits in the others. */
  draftOwner?: string;
  draftsAside?: Record<string, SetAside>;
  /** The conversation that the position and selection belong to. */
  conversation?: string | null;
  position?: Position;
  selection?: Range | null;
  folds?: SavedFolds;
  /** By conversation. */
  answers?: Record<string, TypedAnswer | undefined>;
  showsTodos?: boolean;
}

export interface EditorApi {
  postMessage(message: ToHost): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
}

type Answer = Extract<ToWebview, { type: 'answer' }>;

/** The sidebar's side of the message channel. */
export class Bridge {
  saved: Saved;
  private lastId = 0;
  private readonly waiting = new Map<number, (answer: Answer) => void>();

  constructor(private readonly api: EditorApi) {
    this.saved = api.getState() ?? {};
  }

  post(message: ToHost): void {
    this.api.postMessage(message);
  }

  save(change: Saved): void {
    this.saved = { ...this.saved, ...change };
    this.api.setState(this.saved);
  }

  ask<K extends keyof Queries>(name: K, ask: Queries[K]['ask']): Promise<Queries[K]['answer']> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.waiting.set(id, ({ answer, error }) =>
        answer === undefined ? reject(new Error(error)) : resolve(answer as Queries[K]['answer']),
      );
      this.post({ type: 'query', id, query: { name, ask } as Query });
    });
  }

  answered(answer: Answer): void {
    this.waiting.get(answer.id)?.(answer);
    this.waiting.delete(answer.id);
  }
}
