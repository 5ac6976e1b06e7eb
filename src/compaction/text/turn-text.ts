// Turns as Markdown, word for word. All copied text is fenced, so only the headings say who wrote what.

import { plural } from '../../conversation/format';
import type { Turn } from '../../conversation/turn';
import { inputOf, outputOf, type CallRecord, callsOf, wordsOf } from './passages';
import { fenced } from './quoting';

export function turnsAsMarkdown(turns: readonly Turn[]): string {
  return turns.map((turn) => `## ${turnHeading(turn)}\n\n${turnText(turn, true)}\n`).join('\n');
}

export function turnHeading(turn: Turn): string {
  return `Turn ${turn.n}: ${turn.kind === 'prompt' ? 'user' : 'assistant'}${turn.abandoned ? ' (abandoned by a rewind)' : ''}`;
}

/** With `uncut`, output that was too long to send is given whole. */
export function turnText(turn: Turn, uncut: boolean): string {
  const words = wordsOf(turn);
  return [
    ...(words.trim() ? [fenced(words)] : []),
    ...(turn.kind === 'prompt' && turn.event.images ? [`[${plural(turn.event.images, 'image')}]`] : []),
    ...callsOf(turn).flatMap((step) => stepText(step, uncut)),
    ...notesText(turn),
  ].join('\n\n');
}

export function notesText(turn: Turn): string[] {
  return turn.notes.map((note) => `Note, not from the user:\n${fenced(note.body.text)}`);
}

function stepText(step: CallRecord, uncut: boolean): string[] {
  const { call, result } = step;
  const fields = Object.entries(inputOf(step)).map(([name, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return `${name}:${text?.includes('\n') ? '\n' : ' '}${text}`;
  });
  const input = `Call of ${JSON.stringify(call.tool)}:\n${fenced(fields.join('\n'))}`;
  if (!result) return [input, 'No result was recorded.'];
  const images = result.body.content.filter((block) => block.type === 'image').length;
  const about = images > 0 ? `${result.outcome}, with ${plural(images, 'image')}` : result.outcome;
  const said = (result.body.said ?? []).map(({ words, label }) => `From the user, ${label}:\n${fenced(words)}`);
  return [input, `Result (${about}):\n${fenced((uncut && result.body.whole) || outputOf(step))}`, ...said];
}
