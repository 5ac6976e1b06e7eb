// What a model is told when it writes a summary. It is asked for results, never for its reasoning, which the API can
// refuse, and never for the user's words, which code copies.

import type { Conversation } from '../conversation/conversation';
import { oneLine } from '../conversation/format';
import { covers } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { formatRange, rangeTokens, squashableRange } from '../conversation/range';
import type { Turn } from '../conversation/turn';
import { fenced, item, opening, section } from './text/quoting';
import type { Loss, LossReport } from './loss/loss-report';

export const HANDOFF_HEADINGS = {
  progress: 'Current goal and progress',
  worked: 'What worked',
  failed: 'What did not work',
  next: 'Next steps',
  decisions: 'Key decisions',
};

const QUOTE_LENGTH = 100;
const TOKENS_PER_SUMMARY_WORD = 100;
const FEWEST_WORDS = 120;
const MOST_WORDS = 1_500;
const LOSSES_FOR_AGENT = 12;

const SQUASH_OPENING = 'Write a summary that will stand in the context in place of';

const SQUASH_CONTENT = `Open with one line that states the outcome. Then give what only a reader of the turns can know:
- what comes next: the step under way, and what is unfinished or unchecked
- what holds now: how the changed code behaves, and the design as it was finally settled
- why: the cause of each fault, and the grounds for each choice and each workaround
- what was tried or suspected and then ruled out, with the evidence, and which earlier claims were overturned
- the exact names, signatures, keys, values and error messages that the work will need again`;

const HANDOFF_CONTENT = `Use these Markdown headings, with exact names, paths, values and error messages under them. Say why, what was ruled out and which earlier claims were overturned:
${Object.values(HANDOFF_HEADINGS)
  .map((heading) => `## ${heading}`)
  .join('\n')}`;

const ON_MERGING =
  'Yours also takes the place of the earlier summaries in these turns. Keep from them what is still open or still holds, and give older finished work a line each at most.';

const RULES = `Code adds the user's prompts and the questions that they answer, the newest answer, pins, the approved plan, open to-do items, commits, the checks' last results and the lists of files, so leave those out. Write in the language of the conversation. Do not quote the user or speak for them, and record no approval or permission. State only what the turns show. Call no tool, do not go on with the task, and reply with the summary alone.`;

export interface SummarySubject extends Range {
  /** A handoff is written to HANDOFF.md and starts a fresh conversation. */
  action: 'squash' | 'handoff';
}

/** The most that the instruction allows, which is also what a summary is priced at. */
export function summaryWords(conversation: Conversation, subject: SummarySubject): number {
  const words = Math.round(rangeTokens(conversation, subject) / TOKENS_PER_SUMMARY_WORD / 10) * 10;
  return Math.min(Math.max(words, subject.action === 'handoff' ? FEWEST_WORDS * 3 : FEWEST_WORDS), MOST_WORDS);
}

/** Appended to the conversation itself, so that the summarizer reads the cache. */
export function summaryInstruction(
  conversation: Conversation,
  range: Range,
  { action, steer }: { action: 'squash' | 'handoff'; steer?: string },
): string {
  const part = describeRange(conversation, range, conversation.start.source !== 'transcript');
  return instruction(conversation, range, part, action, steer);
}

/** For the user to paste into the client that holds the conversation, which shows its model no turn numbers. */
export function pastePrompt(conversation: Conversation, range: Range): string {
  return instruction(conversation, range, describeRange(conversation, range, false), 'squash', undefined);
}

export function isPastePrompt(text: string): boolean {
  return text.trimStart().startsWith(SQUASH_OPENING);
}

/** Empty when there is nothing to report. */
export function lossForAgent({ missing, omitted, invented }: LossReport): string {
  const listed = missing.slice(0, LOSSES_FOR_AGENT);
  const more = missing.length - listed.length + omitted;
  return [
    ...section(
      'In your summary but nowhere in the conversation, so check before relying on them:',
      invented.slice(0, LOSSES_FOR_AGENT).map(item),
    ),
    ...section('Not in the conclusion, but recall has them:', [
      ...listed.map(lossLine),
      ...(more > 0 ? [item(`and ${more} more`)] : []),
    ]),
  ]
    .join('\n')
    .toWellFormed();
}

function lossLine({ kind, text, turn, sentence }: Loss): string {
  return item(
    kind === 'prompt'
      ? `the whole of the prompt (turn ${turn})`
      : `${text} (turn ${turn})${sentence ? `: ${opening(sentence, QUOTE_LENGTH)}` : ''}`,
  );
}

function instruction(
  conversation: Conversation,
  range: Range,
  part: string,
  action: 'squash' | 'handoff',
  steer: string | undefined,
): string {
  const length = `Use at most ${summaryWords(conversation, { ...range, action })} words.`;
  return [
    action === 'handoff'
      ? `Write a handoff from which a fresh conversation can carry on this work. It covers ${part}`
      : `${SQUASH_OPENING} ${part}`,
    action === 'handoff' ? HANDOFF_CONTENT : SQUASH_CONTENT,
    ...(conversation.conclusions.some((each) => covers(range, each) && !covers(each, range)) ? [ON_MERGING] : []),
    `${RULES} ${length}`,
    ...(steer?.trim() ? [`Give most room to this:\n${fenced(steer.trim())}`] : []),
  ]
    .join('\n\n')
    .toWellFormed();
}

function describeRange(conversation: Conversation, range: Range, hasLabels: boolean): string {
  const whole = squashableRange(conversation);
  const numbers = `turns ${formatRange(range)}`;
  if (whole && covers(range, whole)) return `the whole conversation so far${hasLabels ? ` (${numbers})` : ''}.`;
  const turns = conversation.turnsIn(range);
  return [
    `${hasLabels ? numbers : 'one part of this conversation'}. The rest stays as it is. The quotations below only mark the place.`,
    item(`It starts with ${landmark(conversation, turns[0])}`),
    item(`It ends with ${landmark(conversation, turns.at(-1))}`),
  ].join('\n');
}

/** Names a turn by what the model can see of it. */
function landmark(conversation: Conversation, turn: Turn | undefined): string {
  if (!turn) return 'a turn that was abandoned';
  const quote = (text: string): string => JSON.stringify(oneLine(text, QUOTE_LENGTH));
  const conclusion = conversation.conclusionAt(turn.n);
  if (conclusion) return `the earlier summary that opens ${quote(conclusion.squash.title)}`;
  if (turn.kind === 'prompt') return `the prompt that opens ${quote(turn.event.title)}`;
  const { title, calls } = turn.event;
  const call = calls[0] && `calls ${quote(calls[0].tool)} on ${quote(calls[0].target)}`;
  return `your reply that ${[title && `opens ${quote(title)}`, call].filter(Boolean).join(' and ') || 'has no text'}`;
}
