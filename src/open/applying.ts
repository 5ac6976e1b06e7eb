// The one way that a change which the user asked for is made: in the log, or by the client that is running the transcript.

import type { LogEvent, RewriteEvent } from '../conversation/events';
import { squashesOf } from '../conversation/history';
import { commit, commitStep, requireCommittable, withdrawals } from '../rewrite/commit';
import type { Prepared, Refusal } from '../rewrite/prepare';
import { ChangedElsewhereError } from '../storage/errors';
import { type ClientChange, clientChange } from './live/client-changes';
import { ClientRefusal, type PluginLink } from './live/plugin-link';
import type { OpenConversation } from './open-conversation';

/** `ending` is stored with a rewrite. A step's `cause` is the rewrite that the user saw named. */
export type Change =
  | { prepared: Prepared | Refusal; ending?: readonly LogEvent[] }
  | { step: 'undo' | 'redo'; cause: RewriteEvent };

export interface ApplyOptions {
  /** Shown while it waits for our agent's turn. */
  label?: string;
  /** Withdraws it while it waits. */
  signal?: AbortSignal;
  /** A running client is passed by. */
  toCopy?: boolean;
  /** Asks for it again with `toCopy`, for when the client refuses. By default, the same change is made. */
  onCopy?: PluginLink['onCopy'];
  ended?: (isApplied: boolean) => void;
}

/** Now, or once the agent's turn has ended. The change is asked for only then. */
export function applyChange(
  open: OpenConversation,
  change: (open: OpenConversation) => Change,
  options: ApplyOptions = {},
): void {
  const { label, signal, ended, onCopy = (shown) => applyChange(shown, change, { toCopy: true }) } = options;
  const fail = (error: unknown): void => {
    ended?.(false);
    open.changed();
    if (error instanceof ClientRefusal) open.plugin!.onCopy = onCopy;
    if ((error as Error).name !== 'AbortError') open.fail(error);
  };
  const succeed = (): void => {
    ended?.(true);
    open.changed();
  };
  open.betweenTurns(() => {
    if (signal?.aborted) return;
    let sending: Promise<void> | undefined;
    try {
      sending = applyNow(open, change(open), options);
    } catch (error) {
      ended?.(false);
      throw error;
    }
    if (sending) sending.then(succeed, fail);
    else succeed();
  }, label);
}

/** A change that goes to the log is made before this returns. One that goes to a client is made when the promise resolves. */
export function applyNow(
  open: OpenConversation,
  change: Change,
  { signal, toCopy }: Pick<ApplyOptions, 'signal' | 'toCopy'> = {},
): Promise<void> | undefined {
  const { plugin, conversation } = open;
  if (plugin?.canApply && !toCopy) {
    const event = 'step' in change ? { type: change.step, at: open.now() } : requireCommittable(change.prepared).event;
    const isCurrent = !('step' in change) || conversation.history[change.step]?.cause === change.cause;
    const asked = isCurrent && clientChange(conversation, event);
    if (asked) return send(open, plugin, asked, change, signal);
  }
  if ('step' in change) commitStep(open, change.step, change.cause);
  else commit(open, change.prepared, change.ending);
  return undefined;
}

/** Gives the running client the squashes that were made on the timeline alone. */
export async function bringClientUpToDate(open: OpenConversation): Promise<void> {
  const { plugin, conversation } = open;
  if (!plugin?.canApply) throw new Error(plugin?.view?.refusal ?? 'This conversation is not running with the plugin.');
  const asked = clientChange(conversation);
  if (!asked) throw new Error('The running conversation has every change already.');
  await plugin
    .apply(asked)
    .catch((error: unknown) => {
      // The copy needs no further step, so none is offered.
      if (error instanceof ClientRefusal) throw new Error(`${error.message} You can still resume a copy.`);
      if ((error as Error).name !== 'AbortError') throw error;
    })
    .finally(() => open.changed());
}

/** The plugin records the change in the transcript. Only the proposals that it settles are ours to end. */
async function send(
  open: OpenConversation,
  plugin: PluginLink,
  asked: ClientChange,
  change: Change,
  signal: AbortSignal | undefined,
): Promise<void> {
  await plugin.apply(asked, signal);
  if ('step' in change || !('event' in change.prepared)) return;
  const settled = squashesOf(change.prepared.event).flatMap((cut) =>
    withdrawals(open.log.conversation, cut, open.now()),
  );
  const events = [...(change.ending ?? []), ...settled];
  try {
    if (events.length > 0) open.append(...events);
  } catch (error) {
    // Another window has ended them.
    if (!(error instanceof ChangedElsewhereError)) throw error;
  }
}
