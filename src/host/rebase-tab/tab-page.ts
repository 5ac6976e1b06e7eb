// One page of the rebase tab: its messages go to the conversation on screen, and what changed comes back to it.

import { pinTurn } from '../../open/changes';
import { isClientBehind } from '../../open/live/client-changes';
import type { OpenConversation } from '../../open/open-conversation';
import type { FromTab, TabState, ToTab } from '../../rebase-protocol';
import type { Command } from '../../views';
import { changedFields } from '../changed-fields';
import type { Host } from '../host';
import { turnPassages } from './context-passages';
import { RangeSubject } from './range-subject';
import { RebaseSubject } from './rebase-subject';
import type { Focus, TabSubject } from './tab-subject';

const TURNS_AT_A_TIME = 30;
const NOTHING = { rows: null, plan: null, offer: {}, progress: null };

export type TabKind = 'rebase' | 'range';

/** What only the editor can do. */
export interface TabFrame {
  send(patch: ToTab): void;
  runCommand(command: Command): Promise<void>;
  close(): void;
}

export class TabPage {
  private open: OpenConversation | undefined;
  private subject: TabSubject | undefined;
  private focus: Focus = { turn: 0, limit: TURNS_AT_A_TIME };
  private peeked: number | null = null;
  private detail: TabState['detail'] = null;
  /** Undefined until the page is ready. The work starts before that, while the page loads. */
  private posted: Record<string, string> | undefined;
  private timer: NodeJS.Immediate | undefined;

  constructor(
    private readonly host: Host,
    private readonly frame: TabFrame,
    private kind: TabKind,
  ) {
    host.on('switched', this.follow).on('changed', this.changed).on('stream', this.streamed);
    this.follow();
  }

  show(kind: TabKind): void {
    if (kind === this.kind) return;
    this.kind = kind;
    this.follow();
  }

  /** Never rejects: a failure becomes a notice. */
  async receive(message: FromTab): Promise<void> {
    try {
      await this.handle(message);
    } catch (error) {
      this.host.fail(error);
    }
    this.changed();
  }

  dispose(): void {
    this.host.off('switched', this.follow).off('changed', this.changed).off('stream', this.streamed);
    this.subject?.dispose?.();
    this.subject = this.open = undefined;
    clearImmediate(this.timer);
  }

  private handle(message: FromTab): void | Promise<void> {
    const { host, frame } = this;
    switch (message.type) {
      case 'ready':
        this.posted = {};
        return;
      case 'command':
        return frame.runCommand(message.command);
      case 'close':
        return frame.close();
      case 'dismissNotice':
        return host.notify(null);
      case 'pin':
        return pinTurn(host.current, message.turn);
      case 'focus':
        this.focus = { turn: message.turn, limit: TURNS_AT_A_TIME };
        this.peeked = null;
        return;
      case 'showMore':
        this.focus.limit += TURNS_AT_A_TIME;
        return;
      case 'peek':
        this.peeked = message.turn;
        return;
      default:
        if (host.noticeOf(host.shown)?.level === 'error') host.notify(null);
        return this.subject?.handle(message);
    }
  }

  private readonly follow = (): void => {
    const { host, open: before } = this;
    const open = (this.open = host.shown);
    this.subject?.dispose?.();
    if (open?.log !== before?.log) this.focus = { turn: 0, limit: TURNS_AT_A_TIME };
    // The same file, read again, leaves the page as it is.
    if (open?.log !== before?.log || open === before) this.detail = this.peeked = null;
    this.subject =
      open && (this.kind === 'range' ? new RangeSubject(host, open) : new RebaseSubject(open, this.changed));
    this.changed();
  };

  private readonly streamed = (channel: string): void => {
    if (channel === 'summary') this.changed();
  };

  private readonly changed = (): void => {
    this.timer ??= setImmediate(() => {
      try {
        this.publish();
      } catch (error) {
        this.host.fail(error);
      }
      this.timer = undefined;
    });
  };

  private publish(): void {
    const { host, open, kind, peeked, posted } = this;
    if (!posted) return;
    const view = this.subject?.view();
    // The preview has been applied or cancelled.
    if (kind === 'range' && !view) return this.frame.close();
    this.detail = this.subject?.detail(this.focus) ?? (view?.rows?.length ? this.detail : null);
    const state: TabState = {
      ...(view ?? NOTHING),
      subject: open ? { kind, ...headOf(open) } : null,
      hasKey: host.status.hasKey,
      detail: this.detail,
      peek: open && peeked ? { turn: peeked, passages: turnPassages(open, peeked) } : null,
      notice: host.noticeOf(open),
    };
    const patch = changedFields(posted, state);
    if (patch) this.frame.send(patch);
  }
}

function headOf({ path, conversation, plugin }: OpenConversation): Omit<NonNullable<TabState['subject']>, 'kind'> {
  const { title, start, baseTokens, isMeasured } = conversation;
  const isTranscript = start.source === 'transcript';
  const needsResume = isTranscript && isClientBehind(conversation);
  return { path, title, baseTokens, isMeasured, client: plugin?.view, isTranscript, needsResume };
}
