// The changes to the context that the user asks for.

import type { RevertResult } from '../agent/tools/revert/revert';
import type { Forecast } from '../cache/cache-figures';
import { pinnedNote } from '../compaction/sent-pins';
import { overlaps, squashesOf } from '../conversation/history';
import { inOneGo } from '../conversation/long-work';
import { describeRewrite } from '../rewrite/commit';
import { prepare, type Prepared, unlessRefused, type Wish } from '../rewrite/prepare';
import { queuedProposal } from '../strategy/queued';
import { applyChange, type ApplyOptions } from './applying';
import type { OpenConversation } from './open-conversation';

/** `ended` is called once the step is made or given up, which with a running client is later. */
export function undoOrRedo(
  open: OpenConversation,
  type: 'undo' | 'redo',
  cause = open.conversation.history[type]?.cause,
  ended?: ApplyOptions['ended'],
): void {
  if (!cause) throw new Error(`There is nothing to ${type}.`);
  applyChange(open, () => ({ step: type, cause }), { label: `${type} the ${describeRewrite(cause)}`, ended });
}

export function restore(open: OpenConversation, conclusion: number): void {
  rewriteBetweenTurns(open, { type: 'restore', conclusion }, 'restore a conclusion');
}

/** Up to a turn, or all. */
export function clear(open: OpenConversation, through?: number): void {
  rewriteBetweenTurns(open, { type: 'clear', through }, through ? `clear through turn ${through}` : '/clear');
}

/** Each cut waits as a proposal of its own, and they land together. So it ends every proposal that shares a turn with it. */
export function queueUntilFree(open: OpenConversation, { event }: Prepared): void {
  const { conversation } = open;
  const [at, firstId] = [open.now(), conversation.nextId];
  const squashes = squashesOf(event);
  const ended = [...conversation.proposals.values()].filter((each) => squashes.some((cut) => overlaps(cut, each)));
  open.append(
    ...ended.map(({ id }) => ({ type: 'withdraw', at, id }) as const),
    ...squashes.map((squash, index) => queuedProposal(squash, firstId + index, at)),
  );
}

export function restoreForecast(open: OpenConversation, conclusion: number): Forecast {
  return unlessRefused(inOneGo(prepare(open, [{ type: 'restore', conclusion }]))).forecast();
}

export async function pinTurn(open: OpenConversation, turn: number): Promise<void> {
  open.append({ type: 'pin', at: open.now(), id: open.conversation.nextId, turn });
  // Its conclusion was written without it, and writing that again has a price to be shown.
  const conclusion = open.conversation.conclusionAt(turn);
  if (conclusion) await open.previewer.show(conclusion);
}

/** The pin and the note that shows it to the model go on one turn, so that no squash takes one without the other. */
export async function pinNote(open: OpenConversation, typed: string): Promise<void> {
  const { conversation, services } = open;
  const text = services.workspace ? services.toolbox().redact(typed) : typed;
  if (!text.trim()) throw new Error('Type the note after /pin.');
  if (conversation.context.length === 0) throw new Error('There is no turn to pin the note to. Send a prompt first.');
  open.betweenTurns(() => {
    const id = conversation.nextId;
    const note = open.note(pinnedNote(text), { pin: id });
    open.append({ type: 'pin', at: note.at, id, turn: note.turn, text }, ...(open.isLive ? [note] : []));
  }, `/pin ${text}`);
  // Only the plugin can add a note to a recording. Without it, a conclusion has to carry the note.
  const last = conversation.context.at(-1);
  if (!open.isLive && !open.plugin?.canApply && last?.kind === 'conclusion') await open.previewer.show(last.conclusion);
}

/** Tells the agent, and every later ledger, that its edits after this turn were taken back. */
export function recordRevert(open: OpenConversation, after: number, { text, restored, deleted }: RevertResult): void {
  if (restored.length + deleted.length > 0)
    open.betweenTurns(() => open.append(open.note(text, { revert: { after, restored, deleted } })));
}

function rewriteBetweenTurns(open: OpenConversation, wish: Wish, label: string): void {
  applyChange(open, (shown) => ({ prepared: inOneGo(prepare(shown, [wish])) }), { label });
}
