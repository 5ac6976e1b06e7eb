// Keeps one sidebar in step with the host. It posts what changed, at most once a frame.

import { setImmediate } from 'node:timers/promises';
import type { OpenConversation } from '../../open/open-conversation';
import type { StreamChannel, ToWebview } from '../../protocol';
import type { PhaseGroup } from '../../strategy/advice';
import type { EpisodeRow } from '../../views';
import { changedFields } from '../changed-fields';
import type { Host } from '../host';
import { ChangedTurns } from './changed-turns';
import { PostedList } from './posted-list';
import { episodeRows, turnRow } from './rows';
import { stateOf } from './state';

const FRAME = 16;
const FIRST_PAGE = 100;
const PAGE = 1_000;
/** Characters in one streamed update. Even as six-byte escapes, that is under 2 KB. */
const STREAM_CHUNK = 300;
/** Of a command that floods its output, only the end is worth showing live. */
const OUTPUT_PER_FRAME = 1_200;

export class Publisher {
  private open: OpenConversation | undefined;
  private postedState: Record<string, string> = {};
  private postedGroups = new PostedList<PhaseGroup>();
  private postedEpisodes = new PostedList<EpisodeRow>();
  /** How long the log was when the episodes were last looked at. */
  private episodesAt = 0;
  private changedTurns: ChangedTurns | undefined;
  private readonly unposted = new Map<StreamChannel, string>();
  private timer: NodeJS.Timeout | undefined;
  private isStateStale = false;
  private resets = 0;

  constructor(
    private readonly host: Host,
    private readonly send: (message: ToWebview) => void,
  ) {}

  /** Posts everything afresh: the sidebar is new, or the conversation is. */
  async reset(): Promise<void> {
    const reset = ++this.resets;
    const open = (this.open = this.host.shown);
    const state = stateOf(this.host);
    const turns = open?.conversation.turns ?? [];
    this.postedState = Object.fromEntries(Object.entries(state).map(([key, value]) => [key, JSON.stringify(value)]));
    this.postedGroups = new PostedList();
    this.postedEpisodes = new PostedList();
    this.episodesAt = 0;
    this.changedTurns = open && new ChangedTurns(open.conversation);
    this.unposted.clear();
    this.send({ type: 'reset', conversation: open?.path ?? null, turnCount: turns.length, state });
    if (!open) return;

    this.postEpisodes(open);
    this.postPhases(open);
    for (const [channel, text] of open.streams) this.stream(channel, text);
    for (let end = turns.length, size = FIRST_PAGE; end > 0 && reset === this.resets; end -= size, size = PAGE) {
      this.send({
        type: 'turns',
        rows: turns.slice(Math.max(0, end - size), end).map((turn) => turnRow(turn, open.cache)),
      });
      await setImmediate();
    }
  }

  /** When the same file has been read again, only what differs is posted, so the sidebar keeps all that is open in it. */
  async switched(): Promise<void> {
    const [before, open] = [this.open, this.host.shown];
    if (!open || open.log !== before?.log || open.conversation.turns.length < before.conversation.turns.length)
      return this.reset();
    this.postTurns(before);
    this.open = open;
    this.changedTurns = new ChangedTurns(open.conversation);
    const rows = open.conversation.turns
      .map((turn) => turnRow(turn, open.cache))
      .filter((row) => {
        const turn = before.conversation.turn(row.n);
        return !turn || JSON.stringify(turnRow(turn, before.cache)) !== JSON.stringify(row);
      });
    if (rows.length > 0) this.send({ type: 'turns', rows });
    this.postPhases(open);
    this.episodesAt = 0;
    this.changed();
  }

  changed(): void {
    this.isStateStale = true;
    this.timer ??= setTimeout(() => this.flush(), 0);
  }

  stream(channel: StreamChannel, text: string): void {
    if (!this.open) return;
    const all = (this.unposted.get(channel) ?? '') + text;
    this.unposted.set(channel, channel === 'output' ? all.slice(-OUTPUT_PER_FRAME) : all);
    this.timer ??= setTimeout(() => this.flush(), FRAME);
  }

  /** Posts what is pending first, so that the message finds the rows that it speaks of. */
  post(message: ToWebview): void {
    if (message.type === 'streamEnd') this.unposted.delete(message.channel);
    this.flush();
    this.send(message);
  }

  dispose(): void {
    this.resets++;
    clearTimeout(this.timer);
  }

  private flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.open) this.postTurns(this.open);
    if (this.open) this.postEpisodes(this.open);
    if (this.isStateStale) this.postState();
    for (const [channel, text] of this.unposted) {
      for (let at = 0; at < text.length; at += STREAM_CHUNK) {
        this.send({ type: 'stream', channel, text: text.slice(at, at + STREAM_CHUNK) });
      }
    }
    this.unposted.clear();
  }

  private postTurns(open: OpenConversation): void {
    const rows = this.changedTurns!.take().map((turn) => turnRow(turn, open.cache));
    if (rows.length === 0) return;
    this.send({ type: 'turns', rows });
    this.postPhases(open);
  }

  /** Only the last few groups ever change. */
  private postPhases({ advisor: { groups } }: OpenConversation): void {
    const change = this.postedGroups.changeTo(groups, true);
    if (change) this.send({ type: 'phases', start: change.start, groups: change.entries });
  }

  private postEpisodes({ conversation }: OpenConversation): void {
    if (this.episodesAt === conversation.events.length) return;
    this.episodesAt = conversation.events.length;
    const change = this.postedEpisodes.changeTo(episodeRows(conversation));
    if (change) this.send({ type: 'episodes', start: change.start, episodes: change.entries });
  }

  private postState(): void {
    this.isStateStale = false;
    const patch = changedFields(this.postedState, stateOf(this.host));
    if (patch) this.send({ type: 'state', patch });
  }
}
