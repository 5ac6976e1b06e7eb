// One connection to an MCP server. This file and the official client are a bundle that loads with the first server.

import { stripVTControlCharacters } from 'node:util';
import {
  Client,
  SdkError,
  SdkErrorCode,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import { version } from '../../../package.json';
import { messageOf, oneLine, plural } from '../../conversation/format';
import { ProcessTransport } from './process-transport';
import type { Target } from './server-launch';

// Looser than the protocol's own schemas, under which one odd tool would take all the others with it.
const ServerTool = z.object({
  name: z.string(),
  description: z.string().catch(''),
  inputSchema: z.unknown().optional(),
});
const ToolPage = z.object({ tools: z.array(ServerTool.optional().catch(undefined)), nextCursor: z.string().nullish() });
const CallResult = z.object({
  content: z.array(z.record(z.string(), z.unknown())).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().catch(false),
});
export type ServerTool = z.infer<typeof ServerTool>;
export type CallResult = z.infer<typeof CallResult>;

/** In milliseconds. A call may take longer while the server reports progress. */
export interface Patience {
  start: number;
  call: number;
}

const MOST_PAGES = 50;
const LONGEST_CALL_MS = 1_800_000;
const STDERR_KEPT = 4_000;
const CAUSE_LENGTH = 2_000;

export class ServerLink {
  private readonly client = new Client({ name: 'squashline', version });
  private readonly transport: Transport;
  private stderr = '';
  private whyStopped: string | undefined;

  /** `env` is ours, of which a command gets only the few variables that any program needs. */
  constructor(
    private readonly target: Target,
    env: NodeJS.ProcessEnv,
    private readonly patience: Patience,
    onEnd: (cause: string) => void,
  ) {
    this.transport = this.transportTo(target, env);
    // oxlint-disable-next-line unicorn/prefer-add-event-listener
    this.client.onclose = () => onEnd(`it ended${this.lastWords()}`);
  }

  /** The server's own advice on using it. */
  get instructions(): string {
    return this.client.getInstructions() ?? '';
  }

  /** This and the requests throw with a cause that follows "The server …: ". */
  async open(): Promise<void> {
    const timeout = this.patience.start;
    await this.explained(this.client.connect(this.transport, { timeout }), timeout);
  }

  /** Asked for each time, since a server may change its tools without a word. */
  async tools(signal: AbortSignal): Promise<ServerTool[]> {
    const timeout = this.patience.start;
    const tools: ServerTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MOST_PAGES && this.client.getServerCapabilities()?.tools; page++) {
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} };
      const listed = await this.explained(this.client.request(request, ToolPage, { signal, timeout }), timeout);
      tools.push(...listed.tools.filter((tool) => tool !== undefined));
      if (!listed.nextCursor || listed.nextCursor === cursor) break;
      cursor = listed.nextCursor;
    }
    return tools;
  }

  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<CallResult> {
    const timeout = this.patience.call;
    const options = {
      signal,
      timeout,
      maxTotalTimeout: LONGEST_CALL_MS,
      resetTimeoutOnProgress: true,
      onprogress: () => undefined,
    };
    return this.explained(
      this.client.request({ method: 'tools/call', params: { name, arguments: input } }, CallResult, options),
      timeout,
    );
  }

  /** `why` is the cause that the requests under way fail with. */
  close(why?: string): Promise<void> {
    this.whyStopped ??= why;
    return this.transport.close();
  }

  private transportTo(target: Target, env: NodeJS.ProcessEnv): Transport {
    if (target.type !== 'stdio') {
      const Kind = target.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
      return new Kind(new URL(target.url), { requestInit: { headers: target.headers } });
    }
    const usual = Object.entries(env).filter(([name]) => DEFAULT_INHERITED_ENV_VARS.includes(name.toUpperCase()));
    const command = { ...target, env: { ...(Object.fromEntries(usual) as Record<string, string>), ...target.env } };
    // Windows ends our children with us, and needs the client's way of starting a script such as npx.cmd.
    const transport =
      process.platform === 'win32'
        ? new StdioClientTransport({ ...command, stderr: 'pipe' })
        : new ProcessTransport(command);
    transport.stderr!.on(
      'data',
      (chunk: Buffer) => (this.stderr = (this.stderr + chunk.toString()).slice(-STDERR_KEPT)),
    );
    return transport;
  }

  private explained<Result>(work: Promise<Result>, timeout: number): Promise<Result> {
    return work.catch((error: unknown) => {
      throw new Error(this.causeOf(error, timeout));
    });
  }

  private causeOf(error: unknown, timeout: number): string {
    const { target, whyStopped } = this;
    if (whyStopped) return whyStopped;
    const { code, status, cause } = error as { code?: unknown; status?: unknown; cause?: unknown };
    if (error instanceof SdkError && code === SdkErrorCode.RequestTimeout)
      return `it gave no answer in ${plural(timeout / 1_000, 'second')}${this.lastWords()}`;
    if (error instanceof SdkError && code === SdkErrorCode.ConnectionClosed) return `it ended${this.lastWords()}`;
    if (code === 'ENOENT' && target.type === 'stdio')
      return `the program ${target.command} or the folder ${target.cwd} was not found`;
    if ([status, code].some((each) => each === 401 || each === 403))
      return 'it refused the login. Check its "headers": Squashline cannot sign in with OAuth';
    return oneLine([error, ...(cause ? [cause] : [])].map(messageOf).join(': '), CAUSE_LENGTH);
  }

  /** Whole lines only, since part of a secret could not be recognised. */
  private lastWords(): string {
    const { stderr } = this;
    const text = stripVTControlCharacters(stderr.length < STDERR_KEPT ? stderr : stderr.replace(/^.*/, '')).trim();
    return text && `. It last printed:\n${text}`;
  }
}
