// A turn without its tool output: the agent's words whole, and a line for each call.

import { roleOf } from '../../activity/roles';
import { proseOf, textOf } from '../../conversation/blocks';
import { oneLine, plural } from '../../conversation/format';
import type { Outcome } from '../../conversation/parts';
import type { PromptTurn, ReplyTurn } from '../../conversation/turn';
import { repliesIn } from '../ledger/replies';
import { type CallRecord, callsOf, inputOf, outputOf } from '../text/passages';
import { fenced, item } from '../text/quoting';

/** Enough to tell which of the prompts above is meant. */
const PROMPT_OPENING = 60;
const PROMPT_LINE = /^Turn \d+, the user's prompt above: "((?:[^"\\\n]|\\.)+)"/m;
const OUTCOMES: Record<Outcome, string> = { ok: '', failed: 'failed', denied: 'denied', unknown: 'outcome unknown' };

/** Marks the place of a prompt, whose words stand in the user's role. */
export function promptLine({ n, event }: PromptTurn): string {
  const opening = JSON.stringify(oneLine(textOf(event.body.content), PROMPT_OPENING));
  return `\nTurn ${n}, the user's prompt above: ${opening}${event.images ? `, with ${plural(event.images, 'image')}` : ''}`;
}

/** The opening of the first prompt that a trim's text marks. */
export function firstPromptIn(text: string): string | undefined {
  return PROMPT_LINE.exec(text)?.[1]!.replace(/\\(["\\])/g, '$1');
}

export function replyLines(turn: ReplyTurn): string[] {
  const prose = proseOf(turn.event.body.content).trim();
  return [
    ...(prose ? [`Turn ${turn.n}, me:${quoted(prose)}`] : []),
    ...callsOf(turn).flatMap(callLines),
    ...repliesIn(turn).map(({ occasion }) => item(occasion)),
  ];
}

function callLines(step: CallRecord): string[] {
  const { turn, call, result } = step;
  const role = roleOf(call.tool);
  if (role === 'squash') return [];
  const outcome = result?.outcome ?? 'unknown';
  const changes = (result?.changes ?? []).map(({ path, added, removed }) =>
    [path === call.target ? '' : path, added === undefined ? '' : `+${added} -${removed ?? 0}`].join(' ').trim(),
  );
  const ending = [OUTCOMES[outcome], result?.detail, ...changes].filter(Boolean).join(', ');
  const line = item(`${turn.n} ${call.tool} ${call.target}${ending && ` → ${ending}`}`);
  // A plan is said to the user. An answer that code cannot part from its tool's wording stays as it came.
  const { plan } = inputOf(step);
  return [
    line,
    ...(role === 'proposePlan' && typeof plan === 'string' ? [fenced(plan)] : []),
    ...(role === 'question' && !repliesIn(turn).some(({ words }) => words) ? [fenced(outputOf(step))] : []),
  ];
}

/** Words that run over several lines are fenced, so that none of them can pose as a turn. */
function quoted(words: string): string {
  return /[\n\r\u2028\u2029]/.test(words) ? `\n${fenced(words)}` : ` ${words}`;
}
