// Our words in plain sentences. Every hover and picker that explains one takes it from here.

import { capitalized } from './format';

export const MEANINGS = {
  advisor: 'It notices when a piece of work is over, and suggests a squash or makes one.',
  'apply when free': 'Wait until the cache has expired anyway, so that the change costs nothing extra.',
  'approval mode': 'What the agent may do without asking you first.',
  cache: 'The API keeps what it was just sent for some minutes, and charges much less to read that again.',
  'cache breaks': 'From this point on the cached text no longer matches, so the next request pays to store it again.',
  'cache miss': 'A request that did not find its text in the cache, and paid to store it again.',
  'cache read': 'The tokens that the next request finds in the cache, at a small part of the usual price.',
  'cache write': 'The tokens that the next request stores in the cache, at more than the usual price.',
  clear: 'Take all turns so far out of the context, with no summary. They stay in the timeline.',
  cold: 'The cache has expired, so the next request pays to store the whole context again.',
  compaction: 'Any step that replaces turns with something shorter.',
  concluded: 'The work is finished, so its details are probably no longer needed.',
  conclusion: 'What the model gets in place of squashed turns: your prompts, a summary and a list of exact facts.',
  context: 'Everything that is sent to the model with each request.',
  digest: 'A summary that code puts together from the turns. It is free, and calls no model.',
  effort: 'How hard the model thinks before it answers.',
  episode: 'The turns of one piece of work, such as a bug hunt or a review.',
  forecast: 'What a change is expected to cost and save, worked out before you apply it.',
  fork: 'Start a new conversation from a copy of this one, up to a turn.',
  'hand off': 'Write what matters to HANDOFF.md, and start a fresh conversation from that file.',
  join: 'Treat an episode and the one before it as one.',
  'keep-warm':
    'Small requests that stop the cache from expiring while you pause, made only while they should save money.',
  ledger: 'Facts that code copies exactly from the turns: your prompts, the files changed, commands and errors.',
  'loss report': 'The names, paths, values and errors that are in the turns but not in what replaces them.',
  'old entries': 'Shorter parts of the context that were cached earlier. The API does not say whether they stay alive.',
  'pays back': 'After this many requests, the smaller context has saved what the change cost.',
  pick: 'Keep the turns as they are.',
  pin: 'Keep a turn or a note word for word through any squash.',
  plugin: 'The part of Squashline that runs inside Claude Code, and squashes there without a restart.',
  proposal: 'A squash that waits for your review, or for a moment when it costs nothing extra.',
  're-read': 'The agent read a file again after the turn that held it was squashed.',
  rebase: 'Choose for each piece of work whether to keep, shorten or summarize it, and apply it all at once.',
  recall: 'A tool with which the agent searches squashed turns and fetches them back.',
  receipt: 'What the first request after a change was billed, beside what was expected.',
  replay: 'Work out what past conversations would have cost with squashing. Nothing is sent.',
  restore: 'Put the original turns back in place of their summary.',
  squash: 'Replace turns with a short summary. The originals are kept, and you can undo it.',
  stale: 'Files that the summary speaks of have changed since it was written.',
  'still in use': 'Files whose content is kept through the squash, so that the agent need not read them again.',
  'system and tools': 'The agent’s standing instructions and the descriptions of its tools. They are always sent.',
  target: 'The size in tokens that you want. The choices that reach it with the least loss are made for you.',
  'thinking dropped': 'The model’s reasoning in later turns, which the API does not accept once earlier turns change.',
  token: 'The unit in which the model counts text and is billed. It is about three or four letters.',
  transcript: 'A conversation that Claude Code has recorded on this machine.',
  trim: 'Keep every word that you and the agent wrote, and drop the output of tools.',
  turn: 'One prompt of yours, or one reply with the results of its tools.',
  window: 'The most tokens that the model can be sent at once.',
} as const;

export type Term = keyof typeof MEANINGS;

/** The longest first, so that "cache miss" is not taken for "cache". */
const TERMS = new RegExp(
  `\\b(${Object.keys(MEANINGS)
    .toSorted((a, b) => b.length - a.length)
    .join('|')})(?:e?s|[mn]?ed|d)?\\b`,
  'g',
);

/** A line for each term. */
export function meaningOf(...terms: Term[]): string {
  return terms.map((term) => `${capitalized(term)}: ${MEANINGS[term]}`).join('\n');
}

/** Explains the terms that a label of ours uses. Undefined if it uses none. */
export function meaningsIn(label: string): string | undefined {
  const used = new Set(Array.from(label.toLowerCase().matchAll(TERMS), ([, term]) => term as Term));
  return meaningOf(...used) || undefined;
}

/** A hover's own text, and below it the terms that it or its label uses. */
export function withMeanings(text: string, label = ''): string {
  return [text, meaningsIn(`${label} ${text}`)].filter(Boolean).join('\n\n');
}
