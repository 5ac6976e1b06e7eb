// What /squash and /handoff do. Each throws the reason for doing nothing.

import { handoffDigest, handoffDocument } from '../compaction/handoff';
import { HANDOFF_FILE, writeHandoffIn } from '../compaction/handoff-writing';
import type { Conversation } from '../conversation/conversation';
import type { HistoryEvent } from '../conversation/events';
import { formatTokens, oneLine, plural } from '../conversation/format';
import { squashesOf } from '../conversation/history';
import { inOneGo } from '../conversation/long-work';
import { formatRange, requireSquashable } from '../conversation/range';
import type { Engine } from '../engine';
import { parseTarget } from '../rewrite/rebase/target';
import { previewRebase } from './client-compaction';
import type { Client } from './client/claude-client';
import type { CommandSpec } from './client/mod-api';

const CUTS_LISTED = 8;
const TITLE_LENGTH = 60;
export const CLIENTS_OWN = "Claude Code's own compaction cannot be taken back.";

export const COMMANDS: CommandSpec[] = [
  {
    name: 'squash',
    description: 'Replace finished work with short conclusions, down to a size if you give one',
    argumentHint: '[80k | undo]',
  },
  { name: 'handoff', description: `Write ${HANDOFF_FILE}, from which a fresh conversation can carry on` },
];

/** The event, and what the user is told of it at once. */
export function planSquash(engine: Engine, argument: string): { event: HistoryEvent; lines: string[] } {
  if (argument.toLowerCase() === 'undo') return { event: undoEvent(engine.conversation), lines: [] };
  const target = argument ? parseTarget(argument) : undefined;
  const { prepared, shortfall } = previewRebase(engine, target);
  if (!prepared) {
    const why = target
      ? 'which is within the target'
      : 'and no finished work would shrink. Give a size, as in "/squash 80k", to take open work too';
    const size = `The context has ${formatTokens(engine.conversation.contextTokens)} tokens, ${why}.`;
    throw new Error(`Nothing was squashed. ${shortfall ?? size}`);
  }
  const cuts = squashesOf(prepared.event);
  const lines = cuts
    .slice(0, CUTS_LISTED)
    .map((cut) => `${cut.trim ? 'trim' : 'squash'} ${formatRange(cut)}: ${oneLine(cut.title, TITLE_LENGTH)}`);
  if (cuts.length > CUTS_LISTED) lines.push(`and ${plural(cuts.length - CUTS_LISTED, 'more range')}`);
  return { event: prepared.event, lines: shortfall ? [...lines, shortfall] : lines };
}

export function undoEvent({ history, conclusions }: Conversation): HistoryEvent {
  if (history.undo) return { type: 'undo', at: Date.now() };
  const wasCompacted = conclusions.some(({ squash }) => squash.author === 'client');
  throw new Error(wasCompacted ? CLIENTS_OWN : 'There is no squash to take back.');
}

/** Code writes all of it, so it costs nothing. */
export async function handOff(client: Client, { conversation, drafts }: Engine): Promise<string> {
  const draft = inOneGo(drafts.of(requireSquashable(conversation)));
  const squash = draft.squash({ summary: handoffDigest(conversation, draft), author: 'digest' });
  const folder = await client.projectFolder();
  const spare = await writeHandoffIn(
    {
      names: (await client.list(folder)).map(({ name }) => name),
      exists: (name) => client.exists(`${folder}/${name}`),
      rename: (from, to) => client.rename(`${folder}/${from}`, `${folder}/${to}`),
      write: (name, text) => client.write(`${folder}/${name}`, text),
    },
    handoffDocument(conversation, squash),
  );
  const moved = spare ? ` The earlier one is now ${spare}.` : '';
  return `Wrote ${HANDOFF_FILE} in ${folder}.${moved} To carry on afresh, type /clear and then "Read @${HANDOFF_FILE} and carry on."`;
}
