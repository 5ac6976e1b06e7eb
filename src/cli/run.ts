// The agent without an editor.

import { statSync } from 'node:fs';
import { ModelClient } from '../agent/api/client';
import { findRipgrep } from '../agent/tools/search/ripgrep';
import { diskFiles } from '../agent/tools/files/text-files';
import { Toolbox } from '../agent/tools/toolbox';
import { Catalog, DEFAULT_MODEL } from '../models/catalog';
import { Conversation } from '../conversation/conversation';
import { type Handlers, ignoring } from '../conversation/cursor';
import { formatDollars, formatTokens, messageOf } from '../conversation/format';
import { squashesOf } from '../conversation/history';
import { type Log, memoryLog } from '../conversation/log';
import { formatRange } from '../conversation/range';
import { isAnswer, turnSummary, unansweredCalls } from '../conversation/turn';
import { OpenConversation } from '../open/open-conversation';
import type { Question } from '../open/running/approvals';
import { newStart } from '../open/running/prompts';
import { DEFAULT_SETTINGS, type Services, systemClock } from '../open/services';
import { createLog, openLog } from '../storage/log-file';
import { decide } from './asking';
import { type ConnectionFlags, credentialsFrom, followProxyVariables, inTermsOfFlags } from './connection';
import { namedServers, startServers } from './named-servers';
import { printable, railLine } from './printing';

interface Options extends ConnectionFlags {
  model?: string;
  yes?: boolean;
  log?: string;
  'mcp-config'?: string;
}

export async function run(text: string, options: Options): Promise<void> {
  if (!text.trim()) throw new Error('PROMPT is empty. Say what the agent should do.');
  const services = { ...servicesFor(options), servers: await namedServers(options['mcp-config']) };
  const open = new OpenConversation(await logFor(options.log, services), services);
  if (open.isSubagent)
    throw new Error(`${options.log} is a subagent's log, which cannot be continued. Name its parent's.`);
  if (!open.isLive)
    throw new Error(`${options.log} is the simulated sample, which cannot be continued. Name another log.`);
  const { model } = open.conversation;
  const turnsBefore = open.conversation.turns.length;
  const useModel = (id = model): void => {
    if (id !== open.conversation.model) open.append({ type: 'settings', at: open.now(), model: id });
  };
  useModel(options.model);

  if (!services.catalog.info(open.conversation.model).prices) await (await services.client())?.learnModels();
  const endLine = printProgress(open);
  let asked: Question | undefined;
  open.signals.on('changed', () => {
    const { question } = open;
    if (question && question !== asked)
      void decide((asked = question), options.yes).then((decision) => question.answer(decision));
  });
  let isStopped = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      isStopped = true;
      void open.stop();
    });
  }
  await startServers(open);
  await open
    .run({ text, images: [] })
    .catch((error: unknown) => {
      endLine();
      open.queue.takeBackPrompts();
      // A model that never answered may be mistyped, and must not fail the next run too.
      if (open.conversation.turns.length <= turnsBefore + 1) useModel(model);
      throw inTermsOfFlags(error);
    })
    .finally(() => open.close().finally(() => services.servers?.close()));
  endLine();
  if (isStopped) throw new Error('Stopped.');
  console.log(
    `${formatTokens(open.conversation.contextTokens)} tokens in context, cost ${formatDollars(open.cache.spent().dollars)}.`,
  );
}

export function servicesFor(options: ConnectionFlags, workspace = process.cwd()): Services {
  const credentials = credentialsFrom(options);
  followProxyVariables();
  const catalog = new Catalog();
  const client = new ModelClient({ ...credentials, catalog, now: Date.now });
  const { apiKey } = credentials;
  const toolbox = new Toolbox({ cwd: workspace, ripgrep: findRipgrep(), env: process.env, secrets: () => [apiKey] });
  return {
    workspace,
    otherFolders: () => [],
    catalog,
    clock: systemClock,
    files: diskFiles,
    showsProposals: false,
    settings: () => ({ ...DEFAULT_SETTINGS, model: DEFAULT_MODEL }),
    client: async () => client,
    toolbox: () => toolbox,
    allowPrefix: () => undefined,
  };
}

async function logFor(path: string | undefined, services: Services): Promise<Log> {
  if (path && statSync(path, { throwIfNoEntry: false })?.size) return openLog(path);
  const start = await newStart(services);
  if (path) return createLog(path, [start]);
  return memoryLog(new Conversation(start));
}

/** Text as it streams, then a line for each turn once it is whole and stored. What it returns ends a line of that text. */
function printProgress(open: OpenConversation, lead = ''): () => void {
  const { conversation } = open;
  let isMidLine = false;
  let retriedUntil = 0;
  const endLine = (): void => {
    if (isMidLine) process.stdout.write('\n');
    isMidLine = false;
  };
  const line = (text: string): void => {
    endLine();
    console.log(printable(lead + text));
  };
  open.signals.on('stream', (channel, text) => {
    // Subagents run side by side, so theirs would be mixed up.
    if (channel !== 'reply' || open.isSubagent) return;
    process.stdout.write(printable(text));
    isMidLine = true;
  });
  const printIfWhole = ({ turn: n }: { turn: number }): void => {
    const turn = conversation.turn(n)!;
    if (unansweredCalls(turn).length > 0) return;
    line(
      railLine(isAnswer(turn) ? '○' : '│', `${n}`, isAnswer(turn) ? 'answer' : turnSummary(turn), turn.tokens, false),
    );
  };
  const handlers: Handlers = {
    reply: printIfWhole,
    toolResult: printIfWhole,
    rewrite(event) {
      for (const squash of squashesOf(event))
        line(railLine('▣', formatRange(squash), squash.title, squash.tokens, false));
    },
    ...ignoring('start', 'prompt', 'toolStarted', 'note', 'stop', 'request', 'settings', 'dropThinking'),
    ...ignoring('undo', 'redo', 'rewind', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
  };
  const cursor = conversation.cursor(handlers, conversation.events.length);
  const warn = (text: string): void => console.error(printable(`squashline: ${text}`));
  open.signals.on('told', warn).on('failed', (error) => warn(messageOf(error)));
  open.signals.on('subagent', (started) => {
    line(`Subagent: ${started.conversation.title}`);
    printProgress(started, `  ${started.conversation.title}: `);
  });
  open.signals.on('changed', () => {
    cursor.catchUp();
    const { activity } = open;
    if (activity.state !== 'retrying' || activity.until === retriedUntil) return;
    retriedUntil = activity.until;
    line(`${activity.cause}. Retrying in ${Math.ceil((activity.until - open.now()) / 1_000)} s.`);
  });
  return endLine;
}
