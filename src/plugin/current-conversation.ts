// The conversation that the client has open, with what the user has said of it in the editor.

import type { Engine } from '../engine';
import type { AdvisorMode } from '../strategy/advice';
import type { Client } from './client/claude-client';
import type { Row } from './client/mod-api';
import { wishedEvents } from './editor-link/editor-requests';
import { Mailbox } from './editor-link/mailbox';
import { GrowingTranscript } from './growing-transcript';
import type { Compacting } from './rewriting/apply-event';
import { UnreadDeliveries } from './unread-deliveries';

/** By then the client has written its answer to the transcript. */
const SETTLE_MILLISECONDS = 300;
export const NO_TRANSCRIPT = 'Claude Code is keeping no transcript of this conversation.';

export class CurrentConversation {
  transcript = new GrowingTranscript('');
  mailbox = new Mailbox('');
  readonly unread = new UnreadDeliveries();
  /** As the client has it, which can differ from the model's own. */
  window = 0;

  constructor(private readonly ownMode: AdvisorMode) {}

  get mode(): AdvisorMode {
    return this.mailbox.wishes?.advisorMode ?? this.ownMode;
  }

  /** /clear, /resume and /branch move to another conversation without starting the plugin again. */
  async follow(client: Client): Promise<GrowingTranscript> {
    const path = await client.transcriptPath();
    if (path !== this.transcript.path) {
      this.transcript = new GrowingTranscript(path);
      this.mailbox = new Mailbox(path);
    }
    return this.transcript;
  }

  async read(client: Client): Promise<Engine> {
    await (await this.follow(client)).read(client);
    return this.engine();
  }

  /** For just after an answer or another squash. */
  async readSettled(client: Client): Promise<Engine> {
    await client.sleep(SETTLE_MILLISECONDS);
    await this.follow(client);
    await this.mailbox.readWishes(client);
    return this.read(client);
  }

  /** The turn of a call, once the client has written it. */
  async readToCall(client: Client, callId: string): Promise<number | undefined> {
    const transcript = await this.follow(client);
    await transcript.readUntil(client, (log) => log.turnOfCall(callId) !== undefined);
    return transcript.log.turnOfCall(callId);
  }

  /** Reads as far as these rows go, with all that rides on them. */
  async readRows(client: Client, rows: readonly Row[]): Promise<Compacting> {
    const { unread } = this;
    const transcript = await this.follow(client);
    await transcript.readUntil(client, (log) => log.hasLine(rows.at(-1)?.handle ?? '') && unread.areIn(log));
    if (!transcript.exists) throw new Error(NO_TRANSCRIPT);
    const { log } = transcript;
    if (!unread.areIn(log)) throw new Error('A message has just come in, and is not in the transcript yet.');
    return { engine: this.engine(), log, rows, news: unread.news(log) };
  }

  engine(): Engine {
    const engine = this.transcript.engine(this.window);
    const { wishes } = this.mailbox;
    const wished = wishes ? wishedEvents(engine.conversation, wishes, engine.now()) : [];
    if (wished.length > 0) engine.append(...wished);
    return engine;
  }
}
