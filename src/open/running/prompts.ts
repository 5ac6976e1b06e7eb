// Stores a prompt: the user's words as they are, and whatever goes with them as notes.

import { requireRoomForPrompt } from '../../agent/budget';
import { startEvent, surroundings } from '../../agent/start';
import { announcement, SURROUNDINGS } from '../../agent/tools/revert/edit-folders';
import { readProjectRules } from '../../agent/tools/files/project-rules';
import { hashText } from '../../agent/tools/files/text-files';
import { hasTool } from '../../agent/tools/tool';
import { type ImageBlock, textBlock } from '../../conversation/blocks';
import type { StartEvent } from '../../conversation/events';
import type { OpenConversation } from '../open-conversation';
import { requireWorkspace, type Services } from '../services';
import { attachmentsOf, type Note } from './attachments';

const PLAN_MODE = 'Plan mode is on for this prompt. Read and search, change nothing, and answer with a plan.';
const PLAN_MODE_WITH_TOOL =
  'Plan mode is on until the user approves a plan. Read and search, change nothing, and end by calling plan.';

export interface Prompt {
  text: string;
  images: ImageBlock[];
}

export async function newStart(services: Services): Promise<StartEvent> {
  const { model, effort } = services.settings();
  return startEvent({ at: services.clock.now(), model, effort, ...(await projectOf(services)) });
}

/** Throws, with nothing stored, when the prompt and what goes with it cannot fit in a request. */
export async function recordPrompt(open: OpenConversation, { text, images }: Prompt): Promise<void> {
  const attached = await attachmentsOf(open.services, text);
  const notes = [
    ...(await changedSurroundings(open)),
    ...attached.notes,
    ...(open.settings.approvalMode === 'plan'
      ? [{ text: hasTool(open.conversation, 'plan') ? PLAN_MODE_WITH_TOOL : PLAN_MODE }]
      : []),
  ].map((note: Note) => open.note(note.text, { seen: note.seen }));
  const content = [...images, ...(text.trim() ? [textBlock(text)] : [])];
  requireRoomForPrompt(
    open,
    content,
    notes.map(({ body }) => body.text),
  );
  const prompt = open.recorder.prompt(content, open.now());
  open.append(prompt, ...notes.map((note) => ({ ...note, at: prompt.at, turn: prompt.turn })));
  if (attached.skipped) open.tell(attached.skipped);
}

/** The conversation goes on in this window's folder. With no prompt to carry it, the agent is told of that at once. */
export async function recordMove(open: OpenConversation): Promise<void> {
  const notes = open.queue.hasPrompts || open.conversation.context.length === 0 ? [] : await changedSurroundings(open);
  open.append(
    { type: 'settings', at: open.now(), cwd: requireWorkspace(open.services) },
    ...notes.map(({ text, seen }) => open.note(text, { seen })),
  );
}

async function projectOf(services: Services): Promise<{ cwd: string; rules: string; shell: string }> {
  const cwd = requireWorkspace(services);
  const toolbox = services.toolbox();
  const rules = services.settings().trusted ? await readProjectRules(cwd, toolbox.workspace.secrets()) : '';
  return { cwd, rules, shell: toolbox.workspace.shell.name };
}

/** The system prompt is frozen, so a new folder or new rules are told in a note, and told again if that is squashed. */
async function changedSurroundings({ conversation, services }: OpenConversation): Promise<Note[]> {
  const now = surroundings(await projectOf(services));
  const hash = hashText(now);
  const announced = announcement(conversation)?.seen?.[0]?.hash;
  if (announced ? announced === hash : conversation.start.body.system.endsWith(now)) return [];
  return [
    {
      text: `This replaces what you were told of the project's folder and rules.\n${now}`,
      seen: [{ path: SURROUNDINGS, hash }],
    },
  ];
}
