// Stores a prompt: the user's words as they are, and whatever goes with them as notes.

import { requireRoomForPrompt } from '../../agent/budget';
import { startEvent } from '../../agent/start';
import { type ImageBlock, textBlock } from '../../conversation/blocks';
import type { StartEvent } from '../../conversation/events';
import type { OpenConversation } from '../open-conversation';
import { projectOf } from '../project-of';
import { requireWorkspace, type Services } from '../services';
import { attachmentsOf, type Note } from './attachments';
import { briefingOf, changesOf } from './briefing';
import { invokedSkill } from './due-instructions';
import { planModeNote } from './plan-mode';

export interface Prompt {
  text: string;
  images: ImageBlock[];
}

export async function newStart(services: Services): Promise<StartEvent> {
  const { model, effort } = services.settings();
  const { parts, ...briefing } = await briefingOf(services, projectOf(services));
  const facts = parts.map(({ text }) => text).filter(Boolean);
  return startEvent({ at: services.clock.now(), model, effort, facts, ...briefing });
}

/** Throws, with nothing stored, when the prompt and what goes with it cannot fit in a request. */
export async function recordPrompt(open: OpenConversation, { text, images }: Prompt): Promise<void> {
  const attached = await attachmentsOf(open.services, text);
  const notes = [
    ...(await changedBriefing(open)),
    ...(await invokedSkill(open.conversation, open.fileProblems.project(), text)),
    ...attached.notes,
    ...(open.approvals.mode === 'plan' ? [planModeNote(open.conversation)] : []),
  ].map(({ text: words, ...about }: Note) => open.note(words, about));
  const content = [...images, ...(text.trim() ? [textBlock(text)] : [])];
  requireRoomForPrompt(
    open,
    content,
    notes.map(({ body }) => body.text),
  );
  const prompt = open.recorder.prompt(content, open.now());
  open.append(prompt, ...notes.map((note) => ({ ...note, at: prompt.at, turn: prompt.turn })));
  open.fileProblems.tell(attached.skipped);
}

/** The conversation goes on in this window's folder. With no prompt to carry it, the agent is told of that at once. */
export async function recordMove(open: OpenConversation): Promise<void> {
  const notes = open.queue.hasPrompts || open.conversation.context.length === 0 ? [] : await changedBriefing(open);
  open.append(
    { type: 'settings', at: open.now(), cwd: requireWorkspace(open.services) },
    ...notes.map(({ text, ...about }) => open.note(text, about)),
  );
}

async function changedBriefing(open: OpenConversation): Promise<Note[]> {
  return changesOf(open, await briefingOf(open.services, open.fileProblems.project()));
}
