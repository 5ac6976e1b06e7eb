// One command that runs while the agent goes on.

import { EventEmitter, on } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../../conversation/format';
import { Hider } from '../secrets/hiding';
import { runCommand } from '../shell/run-command';
import { BoundedText } from '../tool-output';
import type { Workspace } from '../workspace';

/** Characters that the sidebar can show. As many are scanned again with new output, since a secret can span two reads. */
const TAIL_LENGTH = 8_000;

export class BackgroundJob {
  /** How it ended, in a few words. Undefined while it runs. */
  ending: string | undefined;
  readonly done: Promise<void>;
  private tail = '';
  private tailWhenRead = '';
  private unread = new BoundedText();
  private readonly stopping = new AbortController();
  private readonly news = new EventEmitter<{ news: [printed: string] }>();

  constructor(
    readonly id: number,
    readonly command: string,
    private readonly workspace: Workspace,
  ) {
    const { signal } = this.stopping;
    this.done = runCommand(workspace, command, signal, { live: () => undefined, kept: (text) => this.add(text) })
      .then(({ isStopped, failure }) => (isStopped ? String(signal.reason) : (failure ?? 'Exit code 0')), messageOf)
      .then((ending) => {
        this.ending = ending;
        this.news.emit('news', '');
      });
  }

  get latestOutput(): string {
    return this.tail;
  }

  get wasStopped(): boolean {
    return this.stopping.signal.aborted;
  }

  stop(ending: string): Promise<void> {
    this.stopping.abort(ending);
    return this.done;
  }

  /** Until it ends, the signal aborts, or its unread output holds this text. */
  async wait(signal: AbortSignal, until?: string): Promise<void> {
    const isOver = (printed: string): boolean => this.ending !== undefined || Boolean(until && printed.includes(until));
    if (signal.aborted || isOver(this.unread.toString())) return;
    try {
      for await (const [printed] of on(this.news, 'news', { signal })) if (isOver(printed as string)) return;
    } catch {
      // The signal has ended the wait.
    }
  }

  /** What it has printed since the last read, and how it stood then. */
  async read(): Promise<{ output: string; ending: string | undefined }> {
    const hider = await Hider.load(this.workspace.secrets());
    const output = hider.hide(this.tailWhenRead + this.unread.toString(), this.tailWhenRead.length);
    this.unread = new BoundedText();
    this.tailWhenRead = this.tail;
    return { output: output.trimEnd(), ending: this.ending };
  }

  private add(printed: string): void {
    const text = stripVTControlCharacters(printed);
    this.unread.add(text);
    this.tail = (this.tail + text).slice(-TAIL_LENGTH);
    this.news.emit('news', text);
  }
}
