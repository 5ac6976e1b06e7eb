// What a prompt's text asks to have sent with it: mentions, the editor's problems and a handoff.

import { attachMention, mentionsIn } from '../../agent/tools/files/mentions';
import { concernOf, locate } from '../../agent/tools/places';
import { readEditable } from '../../agent/tools/files/text-files';
import type { NoteEvent } from '../../conversation/events';
import { clip } from '../../conversation/format';
import type { SeenFile } from '../../conversation/parts';
import { HANDOFF_FILE } from '../preview/handoff-file';
import { requireWorkspace, type Services } from '../services';

const MOST_MENTIONS = 20;
const MOST_TOLD = 5;
const SHOWN_LENGTH = 100;

export interface Note {
  text: string;
  seen?: SeenFile[];
  gives?: NoteEvent['gives'];
  planMode?: true;
}

/** `skipped` tells the user of mentions that attach nothing, and is empty when there are none. */
export async function attachmentsOf(services: Services, text: string): Promise<{ notes: Note[]; skipped: string }> {
  const toolbox = services.toolbox();
  const notes: Note[] = [];
  const skipped: string[] = [];
  for (const { mention, mayBeCode } of mentionsIn(text)) {
    const skip = (why: string): number => skipped.push(`@${clip(mention, SHOWN_LENGTH)} was not attached. ${why}`);
    const note =
      mention === 'problems' && services.problems
        ? { text: await toolbox.hide(`The editor's problems:\n${services.problems()}`) }
        : await attachMention(mention, toolbox, { mayBeCode, onSkipped: skip });
    if (!note) continue;
    if (notes.length === MOST_MENTIONS) {
      skip(`A prompt attaches ${MOST_MENTIONS} mentions at most, so any after it were left out too.`);
      break;
    }
    notes.push(note);
  }
  if (text.trimStart().startsWith(`> ${HANDOFF_FILE}`)) notes.push(await handoffNote(services));
  const more = skipped.length > MOST_TOLD ? [`Nor were ${skipped.length - MOST_TOLD} more.`] : [];
  return { notes, skipped: [...skipped.slice(0, MOST_TOLD), ...more].join('\n') };
}

/** Whole, where a mention would cut it. */
async function handoffNote(services: Services): Promise<Note> {
  const place = await locate(requireWorkspace(services), HANDOFF_FILE);
  const concern = concernOf(place, 'read');
  if (concern) throw new Error(`${HANDOFF_FILE} is not read: ${concern}`);
  const text = await readEditable(services.files, place.absolute);
  if (text === undefined)
    throw new Error(`There is no ${HANDOFF_FILE} in the project folder. Write one with /handoff.`);
  const lead = `An earlier conversation left this in ${HANDOFF_FILE}. Carry on from its next steps, and first put any open to-do items on your list.`;
  return { text: await services.toolbox().hide(`${lead}\n\n${text}`) };
}
