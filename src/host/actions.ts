// What a user can ask for, from the sidebar and the palette alike.

import { turnsAsMarkdown } from '../compaction/turn-text';
import type { Conversation } from '../conversation/conversation';
import { requireSquashable } from '../conversation/range';
import { Transcript } from '../transcripts/transcript';
import { continueAsLog } from '../transcripts/convert';
import { forkEvents } from './fork';
import { HANDOFF_FILE, writeHandoff } from './handoff-file';
import type { Host } from './host';
import { newStart, recordPrompt } from './prompts';
import { requireWorkspace } from './services';

export async function previewAll(host: Host, action: 'squash' | 'handoff', focus?: string): Promise<void> {
  const { open, previewer } = host.current;
  await previewer.show(requireSquashable(open.conversation), { action, focus: focus || undefined });
}

export async function applyPreview(host: Host, when: 'now' | 'cold'): Promise<void> {
  const { open, previewer } = host.current;
  if (previewer.subject?.action !== 'handoff') return previewer.apply(when);

  const backup = await writeHandoff(requireWorkspace(host.services), previewer.handoff());
  const pins = pinnedTexts(open.conversation);
  previewer.cancel();
  const fresh = (await host.start([await newStart(host.services)])).open;
  await recordPrompt(fresh, { text: `> ${HANDOFF_FILE}`, images: [] });
  fresh.append({ type: 'settings', at: fresh.now(), title: `Handoff: ${open.conversation.title}` });
  for (const text of pins) fresh.append({ type: 'pin', at: fresh.now(), id: fresh.conversation.nextId, turn: 1, text });
  const kept = backup ? ` The earlier one is now ${backup}.` : '';
  host.tell(`Wrote ${HANDOFF_FILE}, and this conversation starts from it.${kept}`, {
    label: 'Start',
    command: 'retry',
  });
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
  await host.start(await continueAsLog(transcript, await newStart(host.services)));
}
