// The plugin's side of the files in plugin-protocol.ts.

import * as z from 'zod';
import {
  type Forwarding,
  type Heartbeat,
  HEARTBEAT_MILLISECONDS,
  LONGEST_WAIT_MILLISECONDS,
  type PluginAnswer,
  type PluginFiles,
  pluginFiles,
  PluginRequest,
  Wishes,
} from '../../plugin-protocol';
import type { Client } from '../client/claude-client';
import { EXPIRED } from './editor-requests';

const REQUEST_NAME = /^([\w-]{1,64})\.json$/;

export class Mailbox {
  readonly instance = crypto.randomUUID();
  wishes: Wishes | undefined;
  private readonly files: PluginFiles;
  private lastBeat = { at: 0, state: '' };

  constructor(transcriptPath: string) {
    this.files = pluginFiles(transcriptPath);
  }

  /** A change of `state` is told at once. */
  isBeatDue(state: string): boolean {
    return state !== this.lastBeat.state || Date.now() - this.lastBeat.at >= HEARTBEAT_MILLISECONDS / 2;
  }

  async beat(client: Client, state: string, fields: Omit<Heartbeat, 'at' | 'instance'>): Promise<void> {
    const at = Date.now();
    this.lastBeat = { at, state };
    await this.put(client, this.files.heartbeat, { ...fields, at, instance: this.instance });
  }

  async close(client: Client): Promise<void> {
    const { at } = this.lastBeat;
    // The same conversation can be opened again, but a client that is ending must not be heard from.
    this.lastBeat.at = Date.now();
    if (at > 0) await client.remove(this.files.heartbeat).catch(() => {});
  }

  async forwardTo(client: Client, transcript: string): Promise<void> {
    await this.close(client);
    await this.put(client, this.files.forwarding, { instance: this.instance, transcript });
  }

  async readWishes(client: Client): Promise<void> {
    const { wishes } = this.files;
    this.wishes = (await client.exists(wishes)) ? Wishes.safeParse(parsed(await client.read(wishes))).data : undefined;
  }

  /** Each is removed before it is looked at, so that none is carried out twice. */
  async *requests(client: Client): AsyncGenerator<PluginRequest> {
    const { inbox } = this.files;
    for (const { name, kind } of (await client.exists(inbox)) ? await client.list(inbox) : []) {
      const id = REQUEST_NAME.exec(name)?.[1];
      if (!id || kind !== 'file') continue;
      const text = await client.read(`${inbox}/${name}`).catch(() => '');
      await client.remove(`${inbox}/${name}`);
      const { data, error } = PluginRequest.safeParse(parsed(text));
      const now = Date.now();
      let problem: string;
      if (!data) problem = `The plugin cannot read this request. Install it again. ${z.prettifyError(error)}`;
      else if (data.instance !== this.instance) problem = 'Claude Code has been started again since. Repeat it.';
      else if (data.expiresAt < now) problem = EXPIRED;
      else {
        yield { ...data, id, expiresAt: Math.min(data.expiresAt, now + LONGEST_WAIT_MILLISECONDS) };
        continue;
      }
      await this.answer(client, id, { state: 'refused', problem });
    }
  }

  answer(client: Client, id: string, answer: PluginAnswer): Promise<void> {
    return this.put(client, `${this.files.answers}/${id}.json`, answer);
  }

  async isWithdrawn(client: Client, id: string): Promise<boolean> {
    return !(await client.exists(`${this.files.answers}/${id}.json`));
  }

  /** By renaming, so that the editor never reads half of it. */
  private async put(client: Client, path: string, value: Heartbeat | Forwarding | PluginAnswer): Promise<void> {
    const draft = `${path}.${crypto.randomUUID()}.tmp`;
    await client.write(draft, JSON.stringify(value));
    await client.rename(draft, path);
  }
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
