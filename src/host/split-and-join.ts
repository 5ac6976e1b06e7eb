// The user's own word on where an episode begins. It changes no context, so it never waits for the agent.

import type { OpenConversation } from '../open/open-conversation';
import { Episodes } from '../strategy/episodes/episodes';

/** Makes this turn the first of an episode. */
export function splitEpisode(open: OpenConversation, turn: number): void {
  if (!open.conversation.turn(turn)) throw new Error(`There is no turn ${turn}.`);
  if (startsEpisode(open, turn)) throw new Error(`An episode already begins at turn ${turn}.`);
  open.append({ type: 'episode', at: open.now(), turn, starts: true });
}

/** Joins the episode that begins at this turn to the one before. */
export function joinEpisode(open: OpenConversation, turn: number): void {
  if (!startsEpisode(open, turn)) throw new Error(`No episode begins at turn ${turn}.`);
  if (turn === 1) throw new Error('The first episode has none before it to join.');
  if (turn <= open.conversation.clearedThrough + 1)
    throw new Error(`The episode before turn ${turn} was cleared. Undo the clear to join them.`);
  open.append({ type: 'episode', at: open.now(), turn, starts: false });
}

function startsEpisode({ conversation }: OpenConversation, turn: number): boolean {
  return conversation.reader(Episodes).all.some(({ from }) => from === turn);
}
