// What the composer sends, and the ways on from a prompt that got no answer.

import { ApiFailure } from '../agent/api/api-failure';
import { awaitsReply } from '../agent/loop';
import { textOf } from '../conversation/blocks';
import { isConsultation } from '../conversation/consultation';
import { requireSquashable, unansweredPrompts } from '../conversation/range';
import { isAnswer } from '../conversation/turn';
import { clear, pinNote } from '../open/changes';
import type { OpenConversation } from '../open/open-conversation';
import type { Prompt } from '../open/running/prompts';
import { requireWorkspace } from '../open/services';
import { parseTarget } from '../rewrite/rebase/target';
import { StorageError } from '../storage/errors';
import { isCommand } from '../strategy/episodes/requests';
import { previewAll } from './actions';
import type { Host } from './host';
import { refuseUnknownCommand } from './unknown-command';

const RETRY = { label: 'Retry', command: 'retry' } as const;
const EDIT_PROMPT = { label: 'Edit Prompt', command: 'editPrompt' } as const;

/** A slash command, or a prompt. Resolves when the agent has finished. What cannot be taken goes back to the composer. */
export async function submit(host: Host, sent: Prompt): Promise<void> {
  const [, command, rest = ''] = /^\/(squash|compact|handoff|clear|pin)(?:\s+([^]*))?$/.exec(sent.text.trim()) ?? [];
  const prompt = { text: command ? rest : sent.text, images: sent.images };
  host.notify(null);
  const meant = host.shown?.path;
  let open: OpenConversation;
  try {
    if (command === 'squash') return askForRebase(host, rest);
    if (command === 'compact' || command === 'handoff')
      return await previewAll(host, command === 'compact' ? 'squash' : command, rest);
    if (command === 'pin') return await pinNote(host.current, rest);
    if (command === 'clear') clear(host.current);
    if (!prompt.text.trim() && prompt.images.length === 0) return;
    requireWorkspace(host.services);
    if (!command) await refuseUnknownCommand(host, prompt.text);
    open = await host.live();
    if (open.path !== meant && open.conversation.turns.some(({ kind }) => kind === 'reply'))
      throw new Error(
        'Another conversation opened before this message was sent. Send it again if it is meant for this one.',
      );
  } catch (error) {
    host.handBack([sent]);
    throw error;
  }
  const running = run(host, open, prompt);
  // Left in the queue, it would wait for an agent that waits for the user.
  if (!command && open.question && isConsultation(open.question.approval))
    open.question.answer({ allow: false, byMessage: true });
  await running;
}

function askForRebase({ current: { conversation, rebaser } }: Host, target: string): void {
  requireSquashable(conversation);
  if (target) rebaser.setTarget(parseTarget(target));
  else rebaser.begin();
  rebaser.signals.emit('wanted');
}

export async function retry(host: Host): Promise<void> {
  const open = host.current;
  if (!open.isLive || !awaitsReply(open.conversation)) {
    throw new Error('There is nothing to retry: no prompt is waiting for its answer.');
  }
  host.notify(null);
  await run(host, open);
}

/** After a key is set or the window reopens, the agent's work may be left without its answer. */
export function offerRetry(host: Host, text: string): void {
  const open = host.shown;
  if (!open?.isLive || open.isRunning || open.log.isHeldElsewhere || open.conversation.context.length === 0) return;
  // A command of another client, such as its /exit, waits for no answer.
  const last = open.conversation.turns.findLast(
    ({ abandoned, kind, event }) => !abandoned && !(kind === 'prompt' && isCommand(event.title)),
  );
  if (last && !isAnswer(last)) host.tell(text, RETRY);
}

/** Takes unanswered prompts out of the context and back into the composer. They stay in the log. */
export function editPrompt(host: Host): void {
  const open = host.current;
  const turns = open.isLive && !open.isRunning ? unansweredPrompts(open.conversation) : [];
  if (turns.length === 0) throw new Error('There is no unanswered prompt to edit.');
  open.append({ type: 'rewind', at: open.now(), abandoned: turns.map(({ n }) => n), revived: [] });
  host.notify(null);
  host.handBack(
    turns.map(({ event: { body } }) => ({
      text: textOf(body.content),
      images: body.content.filter((block) => block.type === 'image'),
    })),
  );
}

async function run(host: Host, open: OpenConversation, prompt?: Prompt): Promise<void> {
  await open.run(prompt).catch((error) => {
    // A message that could not be stored must be neither lost nor in the way of the next. Off screen it waits for the user.
    if (open === host.shown) host.handBack(open.queue.takeBackPrompts());
    const mayBeThePrompt = !(
      error instanceof StorageError ||
      (error instanceof ApiFailure && ['passing', 'account'].includes(error.kind))
    );
    const canRetry = awaitsReply(open.conversation) && !open.log.isHeldElsewhere;
    const canEdit = mayBeThePrompt && unansweredPrompts(open.conversation).length > 0;
    host.fail(error, open, [...(canRetry ? [RETRY] : []), ...(canEdit ? [EDIT_PROMPT] : [])]);
  });
}
