// One server from its start to its end. One that has failed is replaced, not revived.

import { once } from 'node:events';
import { messageOf } from '../../conversation/format';
import { withoutValues } from '../tools/secrets/hiding';
import type { ServerLaunch } from './server-launch';
import type { Patience, ServerLink, ServerTool } from './server-link';

export class RunningServer {
  state: 'starting' | 'running' | 'failed' = 'starting';
  cause: string | undefined;
  toolCount: number | undefined;
  private readonly link: Promise<ServerLink>;
  private readonly opened: Promise<ServerLink>;

  constructor(
    readonly launch: ServerLaunch,
    env: NodeJS.ProcessEnv,
    patience: Patience,
  ) {
    this.link = import('./server-link').then(
      ({ ServerLink }) =>
        new ServerLink(launch.target, env, patience, (cause) => this.state === 'running' && this.fail(cause)),
    );
    this.opened = this.link.then(async (link) => {
      await link.open();
      this.state = 'running';
      return link;
    });
    this.opened.catch((error: unknown) => this.fail(messageOf(error)));
  }

  /** Throws with the cause. Stop ends the wait, and leaves a server that is starting to go on. */
  async use<Result>(signal: AbortSignal, work: (link: ServerLink) => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    const over = new AbortController();
    try {
      const link = await Promise.race([
        this.opened,
        once(signal, 'abort', over).then(() => Promise.reject(signal.reason)),
      ]);
      return await work(link);
    } catch (error) {
      // oxlint-disable-next-line preserve-caught-error
      throw new Error(withoutValues(messageOf(error), this.launch.secrets));
    } finally {
      over.abort();
    }
  }

  /** A server that cannot even list its tools is of no more use. */
  async tools(signal: AbortSignal): Promise<ServerTool[]> {
    const tools = await this.use(signal, (link) => link.tools(signal)).catch((error: unknown) => {
      if (!signal.aborted) this.fail(messageOf(error));
      throw error;
    });
    this.toolCount = tools.length;
    return tools;
  }

  async close(why?: string): Promise<void> {
    await (await this.link).close(why);
  }

  private fail(cause: string): void {
    if (this.state === 'failed') return;
    this.state = 'failed';
    this.cause = withoutValues(cause, this.launch.secrets);
    this.close().catch(() => undefined);
  }
}
