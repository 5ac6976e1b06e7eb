// What the sidebar and the rebase tab say of the client that is running a transcript.

import type { ClientView } from '../src/views';
import { priceOf } from './wording';

const INEXACT = 'is not byte for byte: text, calls and results come back, but no thinking, images or reminders.';
export const INEXACT_UNDO = `Undo ${INEXACT}`;
export const INEXACT_RESTORE = `Restore ${INEXACT}`;
export const WRITTEN_BY_CLIENT = 'Your running Claude Code writes it. On a subscription, it counts against your plan.';
export const OUT_OF_REACH =
  'Claude Code finds its cache only from the last few turns, so every message is written to it again.';

/** Apply changes the running conversation. */
export function appliesLive(client: ClientView | undefined): boolean {
  return client !== undefined && client.refusal === undefined;
}

/** A running client pays with its own login, which on a subscription is billed no dollars. */
export function writingCost(client: ClientView | undefined, dollars: number | undefined): string {
  return client?.writes ? 'via Claude Code' : priceOf(dollars);
}

export function whileWaiting(client: ClientView | undefined): string {
  return client
    ? 'Sent to Claude Code. It lands after the calls that are under way.'
    : 'This lands when the agent’s turn ends.';
}
