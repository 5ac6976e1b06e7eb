// What a user can ask for that begins another conversation, from the sidebar and the palette alike.

import { turnsAsMarkdown } from '../compaction/text/turn-text';
import type { Conversation } from '../conversation/conversation';
import { requireSquashable } from '../conversation/range';
import { continuedLog } from '../open/continued-log';
import { HANDOFF_FILE, writeHandoff } from '../open/preview/handoff-file';
import type { Question } from '../open/running/approvals';
import { handOverJobs } from '../open/running/job-endings';
import { newStart, recordPrompt } from '../open/running/prompts';
import { requireWorkspace } from '../open/services';
import type { Decision } from '../protocol';
import { copySubagentLogs } from '../storage/subagent-logs';
import { isTranscript, type Transcript } from '../transcripts/transcript';
import { forkEvents } from './fork';
import type { Host } from './host';

export async function previewAll(host: Host, action: 'squash' | 'handoff', focus?: string): Promise<void> {
  const { conversation, previewer } = host.current;
  await previewer.show(requireSquashable(conversation), { action, focus: focus || undefined });
}

/** A plan that is handed off is approved, and the agent stops before it begins on it. */
export async function decide(host: Host, question: Question, decision: Decision): Promise<void> {
  const open = host.current;
  question.answer(decision);
  if (!decision.allow || !decision.handOff) return;
  await host.stop();
  if (open === host.shown) await previewAll(host, 'handoff');
}

export async function applyPreview(host: Host, when: 'now' | 'cold'): Promise<void> {
  const { previewer } = host.current;
  if (previewer.subject?.action === 'handoff') await handOff(host);
  else if (when === 'now') previewer.apply();
  else previewer.applyWhenFree();
}

async function handOff(host: Host): Promise<void> {
  const left = host.current;
  const { conversation, previewer, log, isLive } = left;
  const backup = await writeHandoff(requireWorkspace(host.services), previewer.handoff());
  const pins = pinnedTexts(conversation);
  previewer.cancel();
  // The work goes on in the new conversation, and must not go on in both.
  await host.stop();
  const fresh = await host.start([await newStart(host.services)]);
  await recordPrompt(fresh, { text: `> ${HANDOFF_FILE}`, images: [] });
  fresh.append({ type: 'settings', at: fresh.now(), title: `Handoff: ${conversation.title}` });
  for (const text of pins) fresh.append({ type: 'pin', at: fresh.now(), id: fresh.conversation.nextId, turn: 1, text });
  handOverJobs(left, fresh);
  await host.closeOffScreen(left.path);
  const kept = backup ? ` The earlier one is now ${backup}.` : '';
  const text = `Wrote ${HANDOFF_FILE}, and this conversation starts from it.${kept}`;
  const start = { label: 'Start', command: 'retry' } as const;
  if (isLive) host.tell(text, start);
  else host.offerBack(log, text, start);
}

function pinnedTexts(conversation: Conversation): string[] {
  return [...conversation.pins.values()].map(({ text, turn }) => text ?? turnsAsMarkdown([conversation.turn(turn)!]));
}

export async function fork(host: Host, turn: number): Promise<void> {
  const open = host.current;
  if (!open.isLive)
    throw new Error('Only a conversation with the agent can be forked. For a transcript, use Continue Here first.');
  const { path } = await host.start(forkEvents(open.conversation, turn, open.now()));
  await copySubagentLogs(open.path, path, turn);
}

export function currentTranscript(host: Host): Transcript {
  const { log } = host.current;
  if (!isTranscript(log)) throw new Error('This is for Claude Code transcripts. Open one first.');
  return log;
}

export async function continueHere(host: Host): Promise<void> {
  const { conversation } = currentTranscript(host);
  await host.start(await continuedLog(host.services, conversation, await newStart(host.services)));
}
