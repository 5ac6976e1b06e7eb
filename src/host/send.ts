// What the composer sends, and the ways on from a prompt that got no answer.

import { ApiFailure } from '../agent/api-failure';
import { awaitsReply } from '../agent/loop';
import { roomForImages } from '../agent/tools/images';
import { textBlock, textOf } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import { formatTokens, plural } from '../conversation/format';
import { isAnswer, type PromptTurn } from '../conversation/turn';
import { StorageError } from '../storage/errors';
import { previewAll } from './actions';
import type { Host } from './host';
import type { OpenConversation } from './open-conversation';
import type { Prompt } from './prompts';
import { clear } from './rewrites';
import { requireWorkspace } from './services';

const RETRY = { label: 'Retry', command: 'retry' } as const;
const EDIT_PROMPT = { label: 'Edit Prompt', command: 'editPrompt' } as const;
/** The rest of the window is for the tools, a conclusion of all earlier turns, and the reply. */
const LARGEST_PROMPT_SHARE = 0.7;

/** A slash command, or a prompt. Resolves when the agent has finished. What cannot be taken goes back to the composer. */
export async function submit(host: Host, sent: Prompt): Promise<void> {
  const [, command, rest = ''] = /^\/(compact|handoff|clear|pin)(?:\s+([^]*))?$/.exec(sent.text.trim()) ?? [];
  const prompt = { text: command ? rest : sent.text, images: sent.images };
  host.update({ notice: null });
  try {
    if (command === 'compact' || command === 'handoff')
      return await previewAll(host, command === 'compact' ? 'squash' : command, rest);
    if (command === 'pin') return host.current.pinNote(rest);
    if (command === 'clear') clear(host.current.open);
    if (!prompt.text.trim() && prompt.images.length === 0) return;
    requireWorkspace(host.services);
    checkSize((await host.live()).open, prompt);
  } catch (error) {
    host.handBack([sent]);
    throw error;
  }
  await watch(host, host.current.runner.send(prompt));
}

export async function retry(host: Host): Promise<void> {
  const { open, runner } = host.current;
  if (!open.isLive || !(runner.queue.length > 0 || awaitsReply(open.conversation))) {
    throw new Error('There is nothing to retry: no prompt is waiting for its answer.');
  }
  host.update({ notice: null });
  await watch(host, runner.run());
}

/** After a key is set or the window reopens, the agent's work may be left without its answer. */
export function offerRetry(host: Host, text: string): void {
  const open = host.active?.open;
  if (!open?.isLive || open.isRunning || open.conversation.context.length === 0) return;
  if (!isAnswer(open.conversation.turns.findLast(({ abandoned }) => !abandoned))) host.tell(text, RETRY);
}

/** Takes unanswered prompts out of the context and back into the composer. They stay in the log. */
export function editPrompt(host: Host): void {
  const { open } = host.current;
  const turns = open.isLive && !open.isRunning ? unansweredPrompts(open.conversation) : [];
  if (turns.length === 0) throw new Error('There is no unanswered prompt to edit.');
  open.append({ type: 'rewind', at: open.now(), abandoned: turns.map(({ n }) => n), revived: [] });
  host.update({ notice: null });
  host.handBack(
    turns.map(({ event: { body } }) => ({
      text: textOf(body.content),
      images: body.content.filter((block) => block.type === 'image'),
    })),
  );
}

async function watch(host: Host, run: Promise<void>): Promise<void> {
  const { open, runner } = host.current;
  await run.catch((error) => {
    // A message that could not be stored, such as one that names a missing handoff, must not block the next.
    if (!(error instanceof StorageError)) host.handBack(runner.queue.splice(0));
    const mayBeThePrompt = !(error instanceof ApiFailure && error.kind === 'passing');
    const canRetry = runner.queue.length > 0 || awaitsReply(open.conversation);
    const canEdit = mayBeThePrompt && unansweredPrompts(open.conversation).length > 0;
    host.fail(error, ...(canRetry ? [RETRY] : []), ...(canEdit ? [EDIT_PROMPT] : []));
  });
}

function unansweredPrompts({ context }: Conversation): PromptTurn[] {
  const answered = context.findLastIndex((segment) => segment.kind !== 'turn' || segment.turn.kind !== 'prompt');
  return context
    .slice(answered + 1)
    .flatMap((segment) => (segment.kind === 'turn' && segment.turn.kind === 'prompt' ? [segment.turn] : []));
}

function checkSize({ conversation, recorder, window }: OpenConversation, { text, images }: Prompt): void {
  const room = images.length > 0 ? Math.max(0, roomForImages(conversation)) : 0;
  if (images.length > room) {
    throw new Error(
      `The context has room for ${plural(room, 'more image')}. Squash the turns whose images are no longer needed, then send again.`,
    );
  }
  const tokens = recorder.estimator.blocks([...images, textBlock(text)]);
  const limit = window * LARGEST_PROMPT_SHARE;
  if (tokens <= limit) return;
  throw new Error(
    `This prompt is about ${formatTokens(tokens)} tokens, and the limit is ${formatTokens(limit)}. Save the text to a file and name that instead.`,
  );
}
