// What the sidebar and the rebase tab say of the client that is running a transcript.

import type { ClientView } from '../src/protocol';
import { priceOf } from './wording';

const INEXACT = 'is not byte for byte: text, calls and results come back, but no thinking, images or reminders.';
export const INEXACT_UNDO = `Undo ${INEXACT}`;
export const INEXACT_RESTORE = `Restore ${INEXACT}`;
export const OUT_OF_REACH =
  'Claude Code finds its cache only from the last few turns, so every message is written to it again.';

/** Apply changes the running conversation. */
export function appliesLive(client: ClientView | undefined): boolean {
  return client !== undefined && client.refusal === undefined;
}

export function whileWaiting(client: ClientView | undefined): string {
  return client
    ? 'Sent to Claude Code. It lands after the calls that are under way.'
    : 'This lands when the agent’s turn ends.';
}

/** The label and the tooltip of a button that has Claude write. On a subscription, the client's call costs no dollars. */
export function writeButton(
  label: string,
  dollars: number | undefined,
  client: ClientView | undefined,
): { text: string; title?: string } {
  if (!client?.writes) return { text: `${label} · ${priceOf(dollars)}` };
  return { text: label, title: writingCost(dollars) };
}

export function writingCost(dollars: number | undefined): string {
  return `Your running Claude Code writes it, on its own account${dollars === undefined ? '' : `: ${priceOf(dollars)} at API prices`}.`;
}
