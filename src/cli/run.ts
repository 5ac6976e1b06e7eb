// The agent without an editor.

import { statSync } from 'node:fs';
import { createInterface } from 'node:readline/promises';
import { ModelClient } from '../agent/client';
import { findRipgrep } from '../agent/tools/ripgrep';
import { diskFiles } from '../agent/tools/text-files';
import { Toolbox } from '../agent/tools/toolbox';
import { Catalog, DEFAULT_MODEL } from '../cache/catalog';
import { Conversation } from '../conversation/conversation';
import { formatDollars, formatTokens } from '../conversation/format';
import { formatRange } from '../conversation/range';
import { isAnswer, turnSummary, unansweredCalls } from '../conversation/turn';
import type { Question } from '../host/approvals';
import { OpenConversation } from '../host/open-conversation';
import { newStart } from '../host/prompts';
import { Runner } from '../host/runner';
import { DEFAULT_SETTINGS, type Services, systemClock } from '../host/services';
import type { Decision } from '../protocol';
import type { Journal } from '../storage/journal';
import { createLog, openLog } from '../storage/log-file';
import { type ConnectionFlags, credentialsFrom, followProxyVariables, inTermsOfFlags } from './connection';
import { printable, railLine } from './output';

interface Options extends ConnectionFlags {
  model?: string;
  yes?: boolean;
  log?: string;
}

export async function run(text: string, options: Options): Promise<void> {
  if (!text.trim()) throw new Error('PROMPT is empty. Say what the agent should do.');
  const services = servicesFor(options);
  const open = new OpenConversation(await journalFor(options.log, services), services);
  if (!open.isLive)
    throw new Error(`${options.log} is the simulated sample, which cannot be continued. Name another log.`);
  const { model } = open.conversation;
  const turnsBefore = open.conversation.turns.length;
  const useModel = (id = model): void => {
    if (id !== open.conversation.model) open.append({ type: 'settings', at: open.now(), model: id });
  };
  useModel(options.model);

  if (!services.catalog.info(open.conversation.model).prices) await (await services.client())?.learnModels();
  const runner = new Runner(open);
  printProgress(open, runner);
  let asked: Question | undefined;
  open.on('changed', () => {
    const { question } = runner.approvals;
    if (question && question !== asked)
      void decide((asked = question), options).then((decision) => question.answer(decision));
  });
  let isStopped = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => {
      isStopped = true;
      void runner.stop();
    });
  }
  await runner.send({ text, images: [] }).catch((error: unknown) => {
    // A model that never answered may be mistyped, and must not fail the next run too.
    if (open.conversation.turns.length <= turnsBefore + 1) useModel(model);
    throw inTermsOfFlags(error);
  });
  if (isStopped) throw new Error('Stopped.');
  console.log(
    `${formatTokens(open.conversation.contextTokens)} tokens in context, cost ${formatDollars(open.cache.spent().dollars)}.`,
  );
}

function servicesFor(options: Options): Services {
  const credentials = credentialsFrom(options);
  followProxyVariables();
  const catalog = new Catalog();
  const client = new ModelClient({ ...credentials, catalog, now: Date.now });
  const { apiKey } = credentials;
  const workspace = process.cwd();
  const toolbox = new Toolbox({ cwd: workspace, ripgrep: findRipgrep(), env: process.env, secrets: () => [apiKey] });
  return {
    workspace,
    catalog,
    clock: systemClock,
    files: diskFiles,
    settings: () => ({ ...DEFAULT_SETTINGS, model: DEFAULT_MODEL }),
    client: async () => client,
    toolbox: () => toolbox,
    allowPrefix: () => undefined,
  };
}

async function journalFor(path: string | undefined, services: Services): Promise<Journal> {
  if (path && statSync(path, { throwIfNoEntry: false })?.size) return openLog(path);
  const start = await newStart(services);
  if (path) return createLog(path, [start]);
  const conversation = new Conversation(start);
  return {
    path: '',
    conversation,
    append: (...events) => events.forEach((event) => conversation.apply(event)),
    close: () => undefined,
  };
}

async function decide({ approval, alwaysAsks }: Question, { yes }: Options): Promise<Decision> {
  if (yes && !alwaysAsks) return { allow: true };
  if (yes || !process.stdin.isTTY) {
    return {
      allow: false,
      reason: alwaysAsks
        ? `${approval.reason} Nobody is there to approve it.`
        : 'Nobody is there to approve it, and --yes was not given.',
    };
  }
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = printable([approval.reason, `${approval.tool}: ${approval.subject}`].filter(Boolean).join('\n'));
  const answer = await terminal.question(`${question}\nAllow? [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim()) ? { allow: true } : { allow: false };
}

/** Text as it streams, then a line for each turn once it is whole and stored. */
function printProgress(open: OpenConversation, runner: Runner): void {
  const { conversation } = open;
  let printed = conversation.events.length;
  let isMidLine = false;
  let retriedUntil = 0;
  const line = (text: string): void => {
    console.log(`${isMidLine ? '\n' : ''}${printable(text)}`);
    isMidLine = false;
  };
  open.on('stream', (channel, text) => {
    if (channel !== 'reply') return;
    process.stdout.write(printable(text));
    isMidLine = true;
  });
  open.on('changed', () => {
    for (const event of conversation.events.slice(printed)) {
      if (event.type === 'squash') line(railLine('▣', formatRange(event), event.title, event.tokens, false));
      const turn = event.type === 'reply' || event.type === 'toolResult' ? conversation.turn(event.turn) : undefined;
      if (!turn || unansweredCalls(turn).length > 0) continue;
      line(
        railLine(
          isAnswer(turn) ? '○' : '│',
          `${turn.n}`,
          isAnswer(turn) ? 'answer' : turnSummary(turn),
          turn.tokens,
          false,
        ),
      );
    }
    printed = conversation.events.length;
    const { activity } = runner;
    if (activity.state !== 'retrying' || activity.until === retriedUntil) return;
    retriedUntil = activity.until;
    line(`${activity.cause}. Retrying in ${Math.ceil((activity.until - open.now()) / 1_000)} s.`);
  });
}
