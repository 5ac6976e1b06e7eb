// A strict stand-in for the Messages API. It shares no code with the product, so that it can catch the product out.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { deliver, sendJson } from './delivery';
import { Diagnostics } from './diagnostics';
import { Failure, reject } from './failure';
import { describeModel, findModel, MODELS } from './models';
import { Prompt, type PromptOptions } from './prompt';
import { PromptCache, type Renewal } from './prompt-cache';
import { composeMessage, newId, statusFailure, type Reply } from './reply';
import { parseBody } from './shape-rules';
import type { Json, Usage } from './wire';

export type { Reply };

const MAX_REQUEST_BYTES = 32 * 2 ** 20;

interface Options extends PromptOptions {
  /** By default `expire`, the dearer one. */
  renewal?: Renewal;
  key?: string;
  /** The workspaces of a key that is not tied to one. Each request must then name one of them. */
  workspaces?: string[];
  /** A gateway in front: it may change a request's body, or `reject` it. */
  gateway?: (body: Json) => Json;
  /** By default time stands still until `advance`. Pass `Date.now` to let it run. */
  clock?: () => number;
}

/** `prewarm` is a message request with `max_tokens: 0`. Only `message` requests take scripted replies. */
type Kind = 'message' | 'prewarm' | 'countTokens' | 'models' | 'unknown';

export interface ApiRequest {
  kind: Kind;
  path: string;
  at: number;
  headers: IncomingHttpHeaders;
  body: Json;
  /** 0 while there is no answer. */
  status: number;
  error?: string;
  fault?: Reply['fault'];
  usage?: Usage;
  /** The whole reply, even where a fault cut it short. */
  message?: Json;
}

type Responder = (request: ApiRequest) => Reply | Promise<Reply>;

export class StandIn {
  readonly key: string;
  /** Every request over HTTP, oldest first. A long test may empty it. */
  readonly requests: ApiRequest[] = [];
  /** Those that broke a rule. Scripted faults are not among them. */
  readonly rejected: ApiRequest[] = [];
  private readonly server = createServer((incoming, response) => void this.serve(incoming, response));
  private readonly cache: PromptCache;
  private readonly diagnostics = new Diagnostics();
  private readonly queues = new Map<Kind, (Reply | Responder)[]>();
  private readonly clock: () => number;
  private responder: Responder = () => ({ text: 'Done.' });
  private advanced = 0;
  private scriptError: unknown;

  /** Without `start`, there is no server, but `judge` and `answer` work. */
  constructor(private readonly options: Options = {}) {
    const startedAt = Date.now();
    this.clock = options.clock ?? (() => startedAt);
    this.key = options.key ?? 'made-up-key-for-the-stand-in';
    this.cache = new PromptCache(options.renewal ?? 'expire');
  }

  static async start(options?: Options): Promise<StandIn> {
    const api = new StandIn(options);
    // An idle connection that the server closed just as the client reused it would be a fault that nobody scripted.
    api.server.keepAliveTimeout = 0;
    await once(api.server.listen(0, '127.0.0.1'), 'listening');
    return api;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  /** Throws what a responder threw, so that a failed assertion inside one fails the test. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.server.close(resolve));
    this.server.closeAllConnections();
    await closed;
    if (this.scriptError) throw this.scriptError;
  }

  readonly now = (): number => this.clock() + this.advanced;

  advance(ms: number): void {
    this.advanced += ms;
  }

  /** Queues replies. Each valid request takes one, a retry by the SDK too. */
  script(...replies: (Reply | Responder)[]): void {
    this.queue('message').push(...replies);
  }

  /** Answers once the queue is empty. */
  respond(responder: Responder): void {
    this.responder = responder;
  }

  /** Queues faults for the requests that take no scripted reply. */
  failNext(kind: 'prewarm' | 'countTokens' | 'models', ...faults: Reply[]): void {
    this.queue(kind).push(...faults);
  }

  get unusedReplies(): number {
    return this.queue('message').length;
  }

  /** An unexplained full miss. */
  evictCache(): void {
    this.cache.clear();
  }

  /** How a message request would fare now, with no HTTP and no effect on the cache. */
  judge(body: object, betas: string[] = []): { status: number; error?: string; usage?: Usage } {
    try {
      return { status: 200, usage: this.cache.quote(this.read(body, betas), this.now()) };
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      return { status: error.status, error: error.message };
    }
  }

  /** A whole exchange with no HTTP: gives the signed message and uses the cache, or throws the API's error. */
  answer(body: object, reply: Reply = { text: 'Done.' }, betas: string[] = []): Json {
    return this.generate(this.read(body, betas), reply, this.now());
  }

  private read(body: object, betas: string[]): Prompt {
    return new Prompt(parseBody(JSON.stringify(body)), betas, this.options);
  }

  private generate(prompt: Prompt, reply: Reply, startedAt: number): Json {
    const message = composeMessage(prompt, reply, this.cache.quote(prompt, startedAt));
    this.cache.use(prompt, startedAt);
    return { ...message, diagnostics: this.diagnostics.diagnose(prompt, message.id) };
  }

  private queue(kind: Kind): (Reply | Responder)[] {
    if (!this.queues.has(kind)) this.queues.set(kind, []);
    return this.queues.get(kind)!;
  }

  private async serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const bytes = await buffer(incoming).catch(() => undefined);
    if (!bytes) return;
    const path = incoming.url!.split('?')[0]!;
    const kind = kindOf(`${incoming.method} ${path}`);
    const request: ApiRequest = { kind, path, at: this.now(), headers: incoming.headers, body: {}, status: 0 };
    const requestId = newId('req');
    this.requests.push(request);
    response.setHeader('request-id', requestId);
    try {
      await this.route(request, bytes, response);
    } catch (error) {
      if (!(error instanceof Failure)) this.scriptError ??= error;
      const failure = error instanceof Failure ? error : new Failure(400, `The test's script failed: ${String(error)}`);
      Object.assign(request, { status: failure.status, error: failure.message });
      if (!request.fault) this.rejected.push(request);
      sendJson(response, failure.status, { ...failure.body, request_id: requestId }, failure.headers);
    }
  }

  private async route(request: ApiRequest, bytes: Buffer, response: ServerResponse): Promise<void> {
    const prompt = this.admit(request, bytes);
    const next = this.queue(request.kind).shift() ?? (request.kind === 'message' ? this.responder : {});
    const reply = typeof next === 'function' ? await next(request) : next;
    request.fault = reply.fault;
    const failure = statusFailure(reply);
    if (failure) throw failure;
    if (reply.fault === 'hang') return;
    if (reply.fault === 'reset') return void response.destroy();

    request.status = 200;
    if (!prompt) return sendJson(response, 200, this.models(request.path.split('/')[3]));
    if (request.kind === 'countTokens') return sendJson(response, 200, { input_tokens: prompt.tokens });
    request.message = this.generate(prompt, reply, request.at);
    request.usage = request.message.usage;
    await deliver(response, request.message, reply, request.body.stream === true);
  }

  private admit(request: ApiRequest, bytes: Buffer): Prompt | undefined {
    const { headers } = request;
    if (bytes.length > MAX_REQUEST_BYTES) throw statusFailure({ fault: 'tooLarge' });
    if (bytes.length > 0) request.body = parseBody(bytes.toString()) as Json;
    if (request.kind === 'unknown') throw statusFailure({ fault: 'notFound' });
    if (headers.authorization !== `Bearer ${this.key}`) throw statusFailure({ fault: 'badKey' });
    if (!headers['anthropic-version']) reject('anthropic-version', 'header is required');
    this.checkWorkspace(headers['anthropic-workspace-id'] as string | undefined);
    if (request.kind === 'models') return undefined;
    if (request.body?.max_tokens === 0 && request.kind === 'message') request.kind = 'prewarm';
    const betas = String(headers['anthropic-beta'] ?? '').match(/[^,\s]+/g) ?? [];
    const body = this.options.gateway?.(request.body) ?? request.body;
    return new Prompt(body, betas, this.options, request.kind === 'countTokens');
  }

  private checkWorkspace(id: string | undefined): void {
    const { workspaces } = this.options;
    if (id === undefined) {
      if (workspaces)
        reject('', 'anthropic-workspace-id is required when authenticating with an identity-linked API key');
      return;
    }
    if (!/^wrkspc_\w+$/.test(id)) reject('', 'anthropic-workspace-id header must be a valid workspace ID.');
    if (!workspaces?.includes(id)) throw new Failure(404, `Workspace \`${id}\` not found.`);
  }

  private models(id: string | undefined): Json {
    if (id) return describeModel(findModel(id), this.options.window);
    const data = MODELS.map((model) => describeModel(model, this.options.window));
    return { data, has_more: false, first_id: data[0]!.id, last_id: data.at(-1)!.id };
  }
}

function kindOf(route: string): Kind {
  if (route === 'POST /v1/messages') return 'message';
  if (route === 'POST /v1/messages/count_tokens') return 'countTokens';
  return /^GET \/v1\/models(\/[^/]+)?$/.test(route) ? 'models' : 'unknown';
}
