// What a working model is told about squashing, by our own agent and by the plugin alike.

import { COMPACT_SCOPE, type ToolDefinition } from '../conversation/blocks';
import type { Conversation } from '../conversation/conversation';
import { formatTokens } from '../conversation/format';
import { overlaps } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { formatRange, rangeTokens } from '../conversation/range';
import type { PricedSuggestion } from './advisor';
import { Episodes } from './episodes/episodes';

/** A paragraph for the system prompt. */
export const CONTEXT_GUIDANCE = `Everything in the context is sent again with every request. ${COMPACT_SCOPE} replaces finished work with your conclusion of it, and recall brings any squashed turn back. When finished work has grown large, a note gives you its turns and sizes.`;

export const CONTEXT_TOOLS: ToolDefinition[] = [
  {
    name: 'recall',
    description:
      'Search the squashed turns of this conversation, or fetch one turn by number. Use it before repeating a search or a command whose result was squashed. It shows a file as it was then: to see it as it is now, read it.',
    input_schema: {
      type: 'object',
      properties: {
        query: { type: 'string', description: 'Names or words to find.' },
        turn: { type: 'integer', description: 'A turn to fetch.' },
        offset: { type: 'integer', description: 'Where to go on in a turn that was cut.' },
      },
    },
  },
  {
    name: COMPACT_SCOPE,
    description: `Replace finished turns with your conclusion, then carry on. Nothing is opened in advance: call it after the fact, alone or beside your next calls.

Call it when the user asks, on the turns that they name, whatever their size. Unasked, call it on work that is over and large (about 10k tokens or more): an exploration that has answered its question, a bug whose fix is confirmed, a change that is done. Earlier work can go while you are busy with the next piece: end the range before that piece begins. Never take in the turns of a change, a bug hunt, a review or a discussion that is still going on, such as one whose check still fails. Squash soon, since the prompt cache is written again from the range on.

The summary is all that you will have of those turns. Give exact names, paths and line numbers, the values and error messages that matter, edge cases, what was ruled out and why, and what remains to do. The user's prompts and the lists of files and commands are kept by the host: do not repeat them, and do not speak for the user. Files that are still in use may come along with their content, so see what the result holds before you read one again.`,
    input_schema: {
      type: 'object',
      properties: {
        summary: { type: 'string', description: 'The conclusion.' },
        discard_from: {
          type: 'integer',
          description:
            'The first turn to replace. A label [end of turn N] numbers what stands above it. An answer with no call is a turn too, without a label.',
        },
        discard_to: { type: 'integer', description: 'The last turn to replace. Leave out for all up to now.' },
      },
      required: ['summary', 'discard_from'],
    },
  },
];

const MOST_LISTED = 6;

/** The note that invites a squash. Labels give no sizes, since those change and a label may not. */
export function hintFor(conversation: Conversation, suggestion: PricedSuggestion): string {
  const { from, to, trigger, reason, forecast, isGuess } = suggestion;
  const size = `The context holds ${formatTokens(conversation.contextTokens)} tokens.`;
  if (trigger === 'manyCalls') {
    const turns = `Turns ${formatRange(suggestion)} hold ${formatTokens(rangeTokens(conversation, suggestion))}`;
    return `${size} ${turns}, and there have been ${reason}. If some of that work is over, call ${COMPACT_SCOPE} on those turns. If you still need all of it, carry on.`;
  }
  const frees = formatTokens(forecast.tokensBefore - forecast.tokensAfter);
  const call = `call ${COMPACT_SCOPE} with discard_from ${from} and discard_to ${to}`;
  return [
    `${size} Turns ${formatRange(suggestion)} ${isGuess ? 'may be' : 'are'} finished work (${reason}), and squashing them frees about ${frees}.`,
    ...episodeLines(conversation, suggestion),
    isGuess
      ? `If the user's latest prompt moves on from that work, ${call} as you begin; your last answer stays, since the user is replying to it. If it follows up on that work, leave the turns and carry on.`
      : `Unless the work in hand still needs their details, ${call} now. Later turns stay as they are, so carry on with that work either way.`,
  ].join('\n');
}

/** The latest, where the range has several. */
function episodeLines(conversation: Conversation, range: Range): string[] {
  const episodes = conversation.reader(Episodes).all.slice(-MOST_LISTED - 1);
  const lines = episodes
    .filter((episode) => overlaps(episode, range))
    .map(({ from, to, title }) => {
      const part = { from: Math.max(from, range.from), to: Math.min(to, range.to) };
      const size = conversation.conclusionAt(part.to)
        ? 'squashed before'
        : formatTokens(rangeTokens(conversation, part));
      return `- Turns ${formatRange(part)}, ${size}: ${JSON.stringify(title)}`;
    });
  return lines.length > 1 ? lines : [];
}
