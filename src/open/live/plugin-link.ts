// The plugin in the client that is running a transcript: whether it is there, and what it is asked and told.

import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import {
  Forwarding,
  Heartbeat,
  isAlive,
  type PluginFiles,
  pluginFiles,
  PROTOCOL_VERSION,
  type Wishes,
} from '../../plugin-protocol';
import { replacePrivately } from '../../storage/disk';
import { explain } from '../../storage/errors';
import type { Transcript } from '../../transcripts/transcript';
import type { ClientView } from '../../views';
import type { OpenConversation } from '../open-conversation';
import { type ClientChange, isClientBehind, isSameLayout } from './client-changes';
import { askPlugin, POLL_MILLISECONDS, readChecked } from './plugin-request';

const LISTEN_MILLISECONDS = 500;
/** How often the transcript is looked at for a change: one that the plugin has made, or one that another window's request may have. */
const LOOKS = { applied: 50, refused: 5 };
const OTHER_VERSION = 'Claude Code is running another version of the plugin. Start it again.';

/** The running conversation stays as it was. */
export class ClientRefusal extends Error {}

export class PluginLink {
  readonly files: PluginFiles;
  heartbeat: Heartbeat | undefined;
  /** Makes the change that was last refused on the timeline alone, from where a copy can be resumed. */
  onCopy: ((open: OpenConversation) => void) | undefined;
  /** Given the transcript that the client has gone on to. */
  onMoved: ((transcript: string) => void) | undefined;
  /** The run that was last heard, until it is known where it went. */
  private lastInstance: string | undefined;
  private isOtherVersion = false;
  private applying: AbortController | undefined;
  private told: Wishes | undefined;
  private readonly closed = new AbortController();

  constructor(
    private readonly open: OpenConversation,
    private readonly transcript: Transcript,
  ) {
    this.files = pluginFiles(transcript.path);
  }

  get canApply(): boolean {
    return this.heartbeat !== undefined && this.heartbeat.refusal === undefined;
  }

  get isApplying(): boolean {
    return this.applying !== undefined;
  }

  get view(): ClientView | undefined {
    const { heartbeat, isApplying, isOtherVersion } = this;
    if (!heartbeat) return isOtherVersion ? { refusal: OTHER_VERSION } : undefined;
    const isBehind = isClientBehind(this.open.conversation);
    return { refusal: heartbeat.refusal, writes: true, isApplying, isBehind };
  }

  /** Resolves once it is known whether the plugin is there, and goes on listening until `close`. */
  async listen(): Promise<void> {
    await this.hear();
    const { signal } = this.closed;
    const goOn = async (): Promise<void> => {
      for (;;) {
        await setTimeout(LISTEN_MILLISECONDS, undefined, { signal, ref: false });
        if ((await this.hear()) && !signal.aborted) this.open.changed();
        await this.traceClient();
      }
    };
    goOn().catch((error: unknown) => signal.aborted || this.open.fail(error));
  }

  /** Resolves once the transcript shows the change. */
  async apply({ request, layout }: ClientChange, signal?: AbortSignal): Promise<void> {
    if (this.applying) throw new Error('Claude Code has not yet made the last change. Wait for it, or cancel it.');
    const stop = (this.applying = new AbortController());
    const isMade = async (looks: number): Promise<boolean> => {
      for (let look = 0; look < looks; look++) {
        await this.transcript.refresh(true);
        if (isSameLayout(this.transcript.conversation.sentHistory.layout, layout)) return true;
        await setTimeout(POLL_MILLISECONDS);
      }
      return false;
    };
    this.open.changed();
    try {
      const answer = await askPlugin(this, request, AbortSignal.any([stop.signal, ...(signal ? [signal] : [])]));
      if (answer.state !== 'refused') await isMade(LOOKS.applied);
      else if (!(await isMade(LOOKS.refused)))
        throw new ClientRefusal(`The running conversation was not changed. ${answer.problem}`);
    } finally {
      this.applying = undefined;
    }
  }

  /** By the client's own model call, which is no part of the conversation. */
  async summarize(instruction: string, signal = new AbortController().signal): Promise<string> {
    const answer = await askPlugin(this, { type: 'summary', instruction }, signal);
    if (answer.state === 'refused') throw new Error(answer.problem);
    if (answer.state !== 'written' || !answer.summary.trim()) throw new Error('Claude Code wrote an empty summary.');
    return answer.summary.trim();
  }

  /** So that the plugin's own squashes respect what the user has said here. */
  tellWishes(): void {
    if (!this.heartbeat) return;
    const { conversation, services } = this.open;
    const wishes: Wishes = {
      advisorMode: services.chosenAdvisorMode?.(),
      pins: [...conversation.pins.values()].map(({ turn, text }) => ({ turn, text })),
      dismissed: conversation.dismissed.map(({ from, to }) => ({ from, to })),
    };
    if (isDeepStrictEqual(wishes, this.told)) return;
    this.told = wishes;
    try {
      replacePrivately(this.files.wishes, [Buffer.from(JSON.stringify(wishes))]);
    } catch (error) {
      this.open.fail(explain(error, 'save', this.files.wishes));
    }
  }

  applyToCopy(): void {
    const { onCopy } = this;
    this.onCopy = undefined;
    onCopy?.(this.open);
  }

  stopApplying(): void {
    this.applying?.abort();
  }

  close(): void {
    this.closed.abort();
  }

  private async traceClient(): Promise<void> {
    if (this.heartbeat || !this.lastInstance) return;
    const forwarding = await readChecked(this.files.forwarding, Forwarding);
    if (forwarding?.instance !== this.lastInstance) return;
    this.lastInstance = undefined;
    this.onMoved?.(forwarding.transcript);
  }

  /** Resolves to whether there is news. The plugin keeps the machine's time, whatever clock the conversation has. */
  private async hear(): Promise<boolean> {
    const read = await readChecked(this.files.heartbeat, Heartbeat);
    const isBeating = read !== undefined && isAlive({ ...read, protocol: PROTOCOL_VERSION }, Date.now());
    const heartbeat = isBeating && read.protocol === PROTOCOL_VERSION ? read : undefined;
    const standing = (): unknown => [
      { ...this.heartbeat, at: 0 },
      this.isOtherVersion,
      this.open.cache.state(this.open.now()),
    ];
    const before = standing();
    this.heartbeat = heartbeat;
    this.lastInstance = heartbeat?.instance ?? this.lastInstance;
    this.isOtherVersion = isBeating && !heartbeat;
    this.open.cache.hear(heartbeat && { ...heartbeat, rebuildsTurns: this.canApply });
    return !isDeepStrictEqual(before, standing());
  }
}
