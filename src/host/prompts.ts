// Stores a prompt: the user's words as they are, and whatever goes with them as notes.

import { noteEvent } from '../agent/scope';
import { startEvent, surroundings } from '../agent/start';
import { attachMention } from '../agent/tools/mentions';
import { concernOf, locate } from '../agent/tools/places';
import { readProjectRules } from '../agent/tools/project-rules';
import { hashText, readEditable } from '../agent/tools/text-files';
import { type ImageBlock, textBlock } from '../conversation/blocks';
import type { SeenFile, StartEvent } from '../conversation/events';
import { HANDOFF_FILE } from './handoff-file';
import type { OpenConversation } from './open-conversation';
import { requireWorkspace, type Services } from './services';

const MOST_MENTIONS = 20;
/** Stands in a note's `seen` for the folder and rules that the note announced. */
const SURROUNDINGS = '<surroundings>';
const PLAN_MODE = 'Plan mode is on for this prompt. Read and search, change nothing, and answer with a plan.';

export interface Prompt {
  text: string;
  images: ImageBlock[];
}

interface Note {
  text: string;
  seen?: SeenFile[];
}

export async function newStart(services: Services): Promise<StartEvent> {
  const { model, effort } = services.settings();
  return startEvent({ at: services.clock.now(), model, effort, ...(await projectOf(services)) });
}

export async function recordPrompt(open: OpenConversation, { text, images }: Prompt): Promise<void> {
  const notes: Note[] = [
    ...(await changedSurroundings(open)),
    ...(await attachments(open, text)),
    ...(open.services.settings().approvalMode === 'plan' ? [{ text: PLAN_MODE }] : []),
  ];
  const prompt = open.recorder.prompt([...images, ...(text.trim() ? [textBlock(text)] : [])], open.now());
  open.append(prompt, ...notes.map((note) => ({ ...noteEvent(open, note.text, note.seen), turn: prompt.turn })));
}

async function projectOf(services: Services): Promise<{ cwd: string; rules: string; shell: string }> {
  const cwd = requireWorkspace(services);
  const toolbox = services.toolbox();
  const rules = services.settings().trusted ? toolbox.redact(await readProjectRules(cwd)) : '';
  return { cwd, rules, shell: toolbox.workspace.shell.name };
}

/** The system prompt is frozen, so a new folder or new rules are told in a note, and told again if that is squashed. */
async function changedSurroundings({ conversation, services }: OpenConversation): Promise<Note[]> {
  const { start, context } = conversation;
  const now = surroundings(await projectOf(services));
  const hash = hashText(now);
  const isAnnouncement = ({ seen }: { seen?: SeenFile[] }): boolean => seen?.[0]?.path === SURROUNDINGS;
  const last = context.findLast((segment) => segment.kind === 'turn' && segment.turn.notes.some(isAnnouncement));
  const announced = last?.kind === 'turn' ? last.turn.notes.findLast(isAnnouncement)?.seen?.[0]?.hash : undefined;
  if (announced ? announced === hash : start.body.system.endsWith(now)) return [];
  return [
    {
      text: `This replaces what you were told of the project's folder and rules.\n${now}`,
      seen: [{ path: SURROUNDINGS, hash }],
    },
  ];
}

async function attachments({ services }: OpenConversation, text: string): Promise<Note[]> {
  const mentions = [...text.matchAll(/(?<=^|[\s(])@(?:"([^"\n]+)"|(\S*[^\s.,;:!?)]))/g)].map(
    ([, quoted, bare]) => quoted ?? bare!,
  );
  const isHandoff = text.trimStart().startsWith(`> ${HANDOFF_FILE}`);
  const toolbox = services.toolbox();
  const notes = await Promise.all(
    [...new Set(mentions)]
      .slice(0, MOST_MENTIONS)
      .map(async (mention) =>
        mention === 'problems' && services.problems
          ? { text: toolbox.redact(`The editor's problems:\n${services.problems()}`) }
          : attachMention(mention, toolbox),
      ),
  );
  return [...notes.filter((note) => note !== undefined), ...(isHandoff ? [await handoffNote(services)] : [])];
}

/** Whole, where a mention would cut it. */
async function handoffNote(services: Services): Promise<Note> {
  const place = await locate(requireWorkspace(services), HANDOFF_FILE);
  const concern = concernOf(place, 'read');
  if (concern) throw new Error(`${HANDOFF_FILE} is not read: ${concern}`);
  const text = await readEditable(services.files, place.absolute);
  if (text === undefined)
    throw new Error(`There is no ${HANDOFF_FILE} in the project folder. Write one with /handoff.`);
  const lead = `An earlier conversation left this in ${HANDOFF_FILE}. Carry on from its next steps.`;
  return { text: services.toolbox().redact(`${lead}\n\n${text}`) };
}
