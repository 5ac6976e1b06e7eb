// The whole sidebar on a fake message channel. Tests play the host.
import { render } from 'preact';
import { act } from 'preact/test-utils';
import { onTestFinished, vi } from 'vitest';
import type { Forecast } from '../../src/cache/cache-figures';
import type { Range } from '../../src/conversation/parts';
import type { ToHost, ToWebview } from '../../src/protocol';
import type { Header, Preview, TurnRow, ViewState } from '../../src/views';
import { App } from '../../webview/app';
import type { Saved } from '../../webview/state/bridge';
import { Store } from '../../webview/state/store';

// The toolkit's styling needs a real browser. Here its elements stay plain, with the same properties and events.
vi.mock('@vscode/webview-ui-toolkit', () => ({
  provideVSCodeDesignSystem: () => ({ register() {} }),
  vsCodeButton() {},
  vsCodeTextField() {},
}));

const NOW = 1_800_000_000_000;

export const FORECAST: Forecast = {
  tokensBefore: 212_000,
  tokensAfter: 166_000,
  thinkingDropped: 0,
  unchangedDollars: 0.06,
  savingDollars: 0.014,
  cold: false,
  renewals: [
    { renewal: 'expire', cacheRead: 150_000, cacheWrite: 16_000, cachedThrough: 1, dollars: 0.12, paybackRequests: 4 },
  ],
};

export const HEADER: Header = {
  title: 'Login fails',
  source: 'agent',
  contextTokens: 212_000,
  estimated: false,
  baseTokens: 3_400,
  window: 1_000_000,
  dollars: 3.41,
  coldSendDollars: 0.8,
  cache: { cachedThrough: 8, cachedTokens: 190_000, expiresAt: NOW + 232_000 },
};

export const PREVIEW: Preview = {
  from: 3,
  to: 6,
  action: 'squash',
  summary: 'Two refreshes raced.',
  author: 'digest',
  summaryVersion: 1,
  prompts: [],
  ledger: 'Files read: auth.ts',
  kept: [],
  rangeTokens: 48_000,
  conclusionTokens: 2_000,
  loss: { missing: [{ kind: 'name', text: 'refreshToken', turn: 4 }], omitted: 0, invented: [] },
  forecast: FORECAST,
  summarizerDollars: 0.02,
  writing: false,
};

export const CONCLUSION = {
  id: 7,
  from: 3,
  to: 6,
  title: 'Two refreshes raced.',
  author: 'agent',
  tokens: 2_000,
  replacedTokens: 48_000,
} as const;

export const BODY = { text: '', thinking: '', notes: [], images: [], calls: [] };

const STATE: ViewState = {
  hasKey: true,
  hasPlugin: true,
  trusted: true,
  transcriptsFound: 0,
  recentTranscripts: [],
  keepWarm: false,
  sendsWith: { model: 'Sonnet 5.6' },
  approvalMode: 'ask',
  header: HEADER,
  conclusions: [],
  clearedThrough: 0,
  pins: [],
  proposals: [],
  advice: null,
  activity: { state: 'idle' },
  queued: [],
  offScreen: [],
  preview: null,
  notice: null,
  replay: null,
};

export function rowOf(n: number): TurnRow {
  if (n === 1) return { n, kind: 'prompt', title: 'Login fails', tokens: 40 };
  const calls = [{ tool: 'read', kind: 'read', target: `file${n}.ts`, outcome: 'ok' } as const];
  return { n, kind: 'reply', title: '', tokens: 1_000, calls };
}

export const textOf = (element: Element) => element.textContent.replace(/\s+/g, ' ').trim();

export class Sidebar {
  readonly posted: ToHost[] = [];
  readonly root = document.body.appendChild(document.createElement('div'));
  private readonly store: Store;

  constructor(public saved?: Saved) {
    vi.useFakeTimers({ now: NOW });
    this.store = new Store({
      postMessage: (message) => this.posted.push(structuredClone(message)),
      getState: () => this.saved,
      setState: (state) => (this.saved = structuredClone(state)),
    });
    render(<App store={this.store} />, this.root);
    onTestFinished(() => {
      render(null, this.root);
      this.root.remove();
      vi.useRealTimers();
    });
  }

  static async open(state: Partial<ViewState> = {}, turnCount = 10, saved?: Saved) {
    const sidebar = new Sidebar(saved);
    await sidebar.reset(state, turnCount);
    await sidebar.receive({ type: 'turns', rows: Array.from({ length: turnCount }, (_, index) => rowOf(index + 1)) });
    return sidebar;
  }

  get text() {
    return textOf(this.root);
  }

  get last() {
    return this.posted.at(-1);
  }

  reset(state: Partial<ViewState>, turnCount: number, conversation = state.header === null ? null : 'one') {
    return this.receive({ type: 'reset', conversation, turnCount, state: { ...STATE, ...state } });
  }

  /** As a search hit or a quiet mark does. */
  jumpTo(turn: number) {
    return this.settled(() => this.store.timeline.jumpTo(turn));
  }

  select(range: Range) {
    return this.settled(() => this.store.timeline.selection.set(range));
  }

  receive(message: ToWebview) {
    return this.settled(() => this.store.receive(message));
  }

  patch(patch: Partial<ViewState>) {
    return this.receive({ type: 'state', patch });
  }

  wait(milliseconds: number) {
    return this.settled(() => vi.advanceTimersByTime(milliseconds));
  }

  queries(name: string) {
    return this.posted.filter((message) => message.type === 'query').filter(({ query }) => query.name === name);
  }

  answer(name: string, answer: any, index = -1) {
    return this.receive({ type: 'answer', id: this.queries(name).at(index)!.id, answer });
  }

  all(selector: string) {
    return [...this.root.querySelectorAll<HTMLElement>(selector)];
  }

  find<T extends HTMLElement = HTMLElement>(selector: string) {
    const element = this.root.querySelector<T>(selector);
    if (!element) throw new Error(`Nothing matches ${selector} in: ${this.text}`);
    return element;
  }

  /** The numbers of the turns that are drawn. */
  turns(filter = '') {
    return this.all(`[data-turn]${filter}`).map((row) => Number(row.dataset.turn));
  }

  click(name: string) {
    const control = this.all('button, vscode-button, [role=link], [role=option]').find((each) =>
      (each.getAttribute('aria-label') ?? textOf(each)).startsWith(name),
    );
    if (!control) throw new Error(`There is no control "${name}" in: ${this.text}`);
    return this.fire(control, new MouseEvent('click', { bubbles: true }));
  }

  mouse(selector: string, type = 'mousedown', init: MouseEventInit = {}) {
    return this.fire(this.find(selector), new MouseEvent(type, { bubbles: true, detail: 1, ...init }));
  }

  /** Keys such as `Shift+ArrowUp`. */
  async press(selector: string, ...keys: string[]) {
    for (const chord of keys) {
      const init = {
        key: chord.split('+').at(-1),
        shiftKey: chord.includes('Shift+'),
        ctrlKey: chord.includes('Ctrl+'),
      };
      await this.fire(this.find(selector), new KeyboardEvent('keydown', { bubbles: true, ...init }));
    }
  }

  type(selector: string, text: string) {
    const field = this.find<HTMLTextAreaElement>(selector);
    field.value = text;
    return this.fire(field, new Event('input', { bubbles: true }));
  }

  fire(element: Element, event: Event) {
    return this.settled(() => element.dispatchEvent(event));
  }

  private async settled(change: () => unknown) {
    await act(async () => void change());
    await act(async () => {
      await vi.advanceTimersByTimeAsync(0);
    });
  }
}
