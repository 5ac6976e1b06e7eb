// What a user can ask for, from the sidebar and the palette alike.

import { awaitsReply } from '../agent/loop';
import { turnsAsMarkdown } from '../compaction/turn-text';
import type { Conversation } from '../conversation/conversation';
import { squashableRange } from '../conversation/range';
import { Transcript } from '../transcripts/transcript';
import { continueAsLog } from '../transcripts/convert';
import { forkEvents } from './fork';
import { HANDOFF_FILE, writeHandoff } from './handoff-file';
import type { Host } from './host';
import { newStart, type Prompt, recordPrompt } from './prompts';
import { clear } from './rewrites';
import { requireWorkspace } from './services';

const RETRY = { label: 'Retry', command: 'retry' } as const;

/** What the composer sends: a slash command, or a prompt. Resolves when the agent has finished. */
export async function submit(host: Host, prompt: Prompt): Promise<void> {
  const [, command, rest = ''] = /^\/(compact|handoff|clear|pin)(?:\s+([^]*))?$/.exec(prompt.text.trim()) ?? [];
  host.update({ notice: null });
  try {
    if (command === 'compact' || command === 'handoff')
      return previewAll(host, command === 'compact' ? 'squash' : command, rest);
    if (command === 'clear') return clear(host.current.open);
    if (command === 'pin' && !rest) throw new Error('Type the note after /pin.');
    if (command === 'pin') return host.current.pin({ text: rest });
    if (!prompt.text.trim() && prompt.images.length === 0) return;
    if (!host.active?.open.isLive) await host.start();
  } catch (error) {
    host.emit('post', { type: 'insert', text: prompt.text });
    throw error;
  }
  await host.current.runner.send(prompt).catch((error) => host.fail(error, RETRY));
}

export async function retry(host: Host): Promise<void> {
  const { open, runner } = host.current;
  if (!canRetry(host)) throw new Error('There is nothing to retry: no prompt is waiting for its answer.');
  host.update({ notice: null });
  if (!open.isRunning) await runner.run().catch((error) => host.fail(error, RETRY));
}

function canRetry({ active }: Host): boolean {
  return (
    active !== undefined &&
    active.open.isLive &&
    (active.runner.queue.length > 0 || awaitsReply(active.open.conversation))
  );
}

/** After a key is set or the window reopens, a prompt may be left without its answer. */
export function offerRetry(host: Host, text: string): void {
  if (canRetry(host) && !host.current.open.isRunning) host.tell(text, RETRY);
}

export function previewAll(host: Host, action: 'squash' | 'handoff', focus?: string): void {
  const { open, previewer } = host.current;
  previewer.show(squashableRange(open.conversation) ?? { from: 0, to: 0 }, { action, focus: focus || undefined });
}

export async function applyPreview(host: Host, when: 'now' | 'cold'): Promise<void> {
  const { open, previewer } = host.current;
  if (previewer.subject?.action !== 'handoff') return previewer.apply(when);

  const backup = await writeHandoff(requireWorkspace(host.services), previewer.handoff());
  const pins = pinnedTexts(open.conversation);
  previewer.cancel();
  const fresh = (await host.start()).open;
  await recordPrompt(fresh, { text: `> ${HANDOFF_FILE}`, images: [] }, []);
  fresh.append({ type: 'settings', at: fresh.now(), title: `Handoff: ${open.conversation.title}` });
  for (const text of pins) fresh.append({ type: 'pin', at: fresh.now(), id: fresh.conversation.nextId, turn: 1, text });
  const kept = backup ? ` The earlier one is now ${backup}.` : '';
  host.tell(`Wrote ${HANDOFF_FILE}, and this conversation starts from it.${kept}`, { ...RETRY, label: 'Start' });
}

function pinnedTexts(conversation: Conversation): string[] {
  return [...conversation.pins.values()].map(({ text, turn }) => text ?? turnsAsMarkdown([conversation.turn(turn)!]));
}

export async function fork(host: Host, turn: number): Promise<void> {
  const { open } = host.current;
  if (!open.isLive)
    throw new Error('Only a conversation with the agent can be forked. For a transcript, use Continue Here first.');
  await host.start(forkEvents(open.conversation, turn, open.now()));
}

export function currentTranscript(host: Host): Transcript {
  const { journal } = host.current.open;
  if (!(journal instanceof Transcript)) throw new Error('This is for Claude Code transcripts. Open one first.');
  return journal;
}

export async function continueHere(host: Host): Promise<void> {
  const transcript = currentTranscript(host);
  await host.start(continueAsLog(transcript, await newStart(host.services)));
}
