// The running conversation, read from its transcript as the client writes it. Each byte is read once.

import type { Conversation } from '../conversation/conversation';
import { Engine } from '../engine';
import { Catalog } from '../models/catalog';
import { FedLog } from '../transcripts/folding/fed-log';
import type { Client } from './client/claude-client';

/** The most that the client reads in one call. */
const PIECE_BYTES = 4 * 1024 * 1024;
/** These are read again, to notice a file that was changed other than by growing. */
const OVERLAP_BYTES = 96;
const NEWLINE = 10;
/** The client writes its lines some time after the event. */
const POLL_MILLISECONDS = 15;
const MOST_POLLS = 100;
/** The line of a label, which is the last before a request. Inside a message, its quotes would be escaped. */
const LABEL_LINE = '"type":"hook_additional_context"';

const Bytes = Uint8Array as unknown as { fromBase64(base64: string): Uint8Array };

export class GrowingTranscript {
  log: FedLog;
  private readonly catalog = new Catalog();
  private current: Engine | undefined;
  private offset = 0;
  private overlap: Uint8Array = new Uint8Array();
  /** The pieces of a line whose end has not been read. */
  private unfinished: Uint8Array[] = [];
  /** Whole lines that wait for the next label. */
  private held = '';
  /** Where the file ended when waiting last came to nothing. A client that saves nothing is waited for only once. */
  private stalledAt: number | undefined;
  private reading: Promise<unknown> = Promise.resolve();

  constructor(readonly path: string) {
    this.log = new FedLog(path);
  }

  get exists(): boolean {
    return this.offset > 0;
  }

  /** Folds what has been read. */
  engine(window: number): Engine {
    this.log.catchUp();
    const { conversation } = this.log;
    if (this.current?.conversation !== conversation)
      this.current = new Engine(this.log, { catalog: this.catalog, now: Date.now });
    this.learnWindow(conversation, window);
    return this.current;
  }

  /** Takes in all that has been written. */
  async read(client: Client): Promise<void> {
    await this.fetch(client);
    this.release(this.held.length);
  }

  /** Stops where the client last made a request. No reply is half written there, and no call unanswered. */
  async readToRequest(client: Client): Promise<boolean> {
    await this.fetch(client);
    const label = this.held.lastIndexOf(LABEL_LINE);
    if (label >= 0) this.release(this.held.indexOf('\n', label) + 1);
    return label >= 0;
  }

  /** Reads until the client has written what is awaited. False if it never does. */
  async readUntil(client: Client, isThere: (log: FedLog) => boolean): Promise<boolean> {
    for (let polls = 0; ; polls++) {
      await this.read(client);
      if (isThere(this.log)) return true;
      if (polls === MOST_POLLS) this.stalledAt = this.offset;
      if (!this.path || this.stalledAt === this.offset) return false;
      await client.sleep(POLL_MILLISECONDS);
    }
  }

  private learnWindow({ model: id }: Conversation, window: number): void {
    if (this.catalog.info(id).window !== window) this.catalog.learn([{ id, max_input_tokens: window }]);
  }

  private release(length: number): void {
    this.log.feed(this.held.slice(0, length));
    this.held = this.held.slice(length);
  }

  private fetch(client: Client): Promise<void> {
    const done = this.reading.then(async () => {
      if (!this.exists && !(this.path && (await client.exists(this.path)))) return;
      while (await this.fetchPiece(client)) this.release(this.held.length);
    });
    this.reading = done.catch(() => {});
    return done;
  }

  /** True if there may be more. */
  private async fetchPiece(client: Client): Promise<boolean> {
    const { overlap } = this;
    const piece = Bytes.fromBase64(await client.readBase64(this.path, this.offset - overlap.length, PIECE_BYTES));
    if (overlap.some((byte, index) => piece[index] !== byte)) {
      this.startAgain();
      return true;
    }
    const added = piece.subarray(overlap.length);
    this.offset += added.length;
    this.overlap = piece.slice(-OVERLAP_BYTES);
    const end = added.lastIndexOf(NEWLINE) + 1;
    if (end > 0) this.held += decoded([...this.unfinished.splice(0), added.subarray(0, end)]);
    if (end < added.length) this.unfinished.push(added.slice(end));
    return piece.length === PIECE_BYTES;
  }

  private startAgain(): void {
    this.log = new FedLog(this.path);
    this.offset = 0;
    this.overlap = new Uint8Array();
    this.unfinished = [];
    this.held = '';
  }
}

/** A character can lie across two pieces, and the client's decoder does not stream. */
function decoded(pieces: readonly Uint8Array[]): string {
  const whole = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  pieces.reduce((offset, piece) => (whole.set(piece, offset), offset + piece.length), 0);
  return new TextDecoder().decode(whole);
}
