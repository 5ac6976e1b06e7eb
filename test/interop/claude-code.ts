// The real Claude Code client, talking to a loopback server of ours with a made-up key and an empty home folder.

import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';

const run = promisify(execFile);
const VERSION = '2.1.358';
const folder = resolve(import.meta.dirname, `../../.cache/claude-code-${VERSION}`);
export const program = join(
  folder,
  `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);

export type WireBlock = { type: string } & Record<string, unknown>;

export interface WireRequest {
  model: string;
  system: WireBlock[];
  tools: { defer_loading?: boolean }[];
  messages: { role: string; content: string | WireBlock[] }[];
}

/** The client is proprietary and large, so it is no dependency of the package. */
export async function installClaudeCode() {
  if (existsSync(program)) return;
  mkdirSync(folder, { recursive: true });
  const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...flags, `@anthropic-ai/claude-code@${VERSION}`], { cwd: folder });
}

export class ClaudeCode {
  readonly home: string;
  readonly project: string;
  /** The next replies. When it is empty, the answer is "OK". */
  readonly script: (WireBlock[] | ((request: WireRequest) => WireBlock[] | Promise<WireBlock[]>))[] = [];
  /** Those of the latest run. */
  requests: WireRequest[] = [];
  /** Added to the client's environment. An undefined value takes a variable out. */
  readonly variables: Record<string, string | undefined> = {};
  /** What the latest run printed. */
  output = '';
  private replies = 0;
  private readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'squashline-interop-')));
  private readonly server: Server = createServer((request, response) => {
    if (!/^\/v1\/messages(\?|$)/.test(request.url!)) return void response.writeHead(404).end();
    void json(request).then((body) => this.answer(body as WireRequest, response));
  });

  private constructor() {
    this.home = join(this.root, 'home');
    this.project = join(this.root, 'my project.ü');
    for (const each of [this.home, this.project]) mkdirSync(each);
  }

  static async start() {
    const client = new ClaudeCode();
    await new Promise<void>((listening) => client.server.listen(0, '127.0.0.1', listening));
    return client;
  }

  get environment() {
    return {
      HOME: this.home,
      PATH: '/usr/bin:/bin',
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`,
      ANTHROPIC_API_KEY: 'made-up-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      DISABLE_AUTO_COMPACT: '1',
      ...this.variables,
    };
  }

  /** Runs the client once, and returns the requests that it sent. */
  async run(...args: string[]) {
    this.requests = [];
    const running = run(program, args, { cwd: this.project, env: this.environment, timeout: 180_000 });
    running.child.stdin!.end();
    this.output = (await running).stdout;
    return this.requests;
  }

  transcriptPath(sessionId: string) {
    return join(this.home, '.claude/projects', this.project.replace(/[^a-z\d]/gi, '-'), `${sessionId}.jsonl`);
  }

  stop() {
    this.server.close();
    rmSync(this.root, { recursive: true, force: true });
  }

  private async answer(request: WireRequest, response: ServerResponse) {
    // In a terminal, the client also asks for a title, in a request that has no tools.
    const isAside = !request.tools?.length;
    if (!isAside) this.requests.push(request);
    const next = (isAside ? undefined : this.script.shift()) ?? [{ type: 'text', text: 'OK' }];
    const blocks = Array.isArray(next) ? next : await next(request);
    const send = (type: string, fields: object = {}) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    const usage = { input_tokens: Math.ceil(JSON.stringify(request).length / 4), output_tokens: 50 };
    const id = `msg_interop_${++this.replies}`;
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send('message_start', {
      message: { id, type: 'message', role: 'assistant', model: request.model, content: [], usage },
    });
    for (const [index, block] of blocks.entries()) {
      const { empty, deltas } = streamed(block);
      send('content_block_start', { index, content_block: { ...block, ...empty } });
      for (const delta of deltas) send('content_block_delta', { index, delta });
      send('content_block_stop', { index });
    }
    const reason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
    send('message_delta', { delta: { stop_reason: reason }, usage });
    send('message_stop');
    response.end();
  }
}

function streamed({ type, text, input, thinking, signature }: WireBlock) {
  if (type === 'text') return { empty: { text: '' }, deltas: [{ type: 'text_delta', text }] };
  if (type === 'tool_use') {
    return { empty: { input: {} }, deltas: [{ type: 'input_json_delta', partial_json: JSON.stringify(input) }] };
  }
  const deltas = [
    { type: 'thinking_delta', thinking },
    { type: 'signature_delta', signature },
  ];
  return { empty: { thinking: '', signature: '' }, deltas };
}
