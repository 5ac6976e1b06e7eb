import { signal } from '@preact/signals';
import type { Command } from '../../src/views';
import type { FromTab, TabState, ToTab } from '../../src/rebase-protocol';

/** The focused row outlives the page, which the editor destroys whenever the tab is hidden. */
interface Saved {
  path?: string;
  turn: number;
}

export interface TabApi {
  postMessage(message: FromTab): void;
  getState(): Saved | undefined;
  setState(state: Saved): void;
}

export class TabStore {
  readonly state = signal<TabState | undefined>(undefined);
  /** A turn of the focused row. Unlike the row's place, it stays true as rows change. */
  readonly turn = signal(0);

  constructor(private readonly api: TabApi) {}

  get canApply(): boolean {
    const { plan, offer, progress } = this.state.value ?? {};
    const isFree = !progress || progress.state === 'queued';
    return plan?.key !== undefined && offer?.forecast !== undefined && !offer.problem && isFree;
  }

  post(message: FromTab): void {
    this.api.postMessage(message);
  }

  run(command: Command): void {
    this.post({ type: 'command', command });
  }

  apply(when: 'now' | 'cold'): void {
    if (this.canApply) this.post({ type: 'apply', when, key: this.state.value!.plan!.key! });
  }

  focus(turn: number): void {
    this.turn.value = turn;
    this.api.setState({ path: this.state.value?.subject?.path, turn });
    this.post({ type: 'focus', turn });
  }

  receive(patch: ToTab): void {
    this.state.value = { ...this.state.value, ...patch } as TabState;
    if (!patch.subject) return;
    const saved = this.api.getState();
    this.focus(saved?.path === patch.subject.path ? saved.turn : 0);
  }
}
