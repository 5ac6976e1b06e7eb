// What the parent gets of a subagent's work: its last words, and the facts that those could leave out.

import { callsOf } from '../../compaction/text/passages';
import { proseOf } from '../../conversation/blocks';
import type { Conversation } from '../../conversation/conversation';
import { plural } from '../../conversation/format';
import type { ToolOutput } from '../../recording';
import { cutOutput } from '../tools/tool-output';

const MOST_NAMED = 10;

/** `failure` says why it did not come to its answer. */
export function reportOf({ turns }: Conversation, failure: string | undefined): ToolOutput {
  const calls = turns.flatMap(callsOf);
  const changes = calls.flatMap(({ result }) => result?.changes ?? []);
  // A stop also leaves calls unrun, and says nothing against them.
  const denied = calls.filter(({ result, turn }) => result?.outcome === 'denied' && !turn.stopped);
  const words = turns
    .filter(({ kind }) => kind === 'reply')
    .map(({ event }) => proseOf(event.body.content).trim())
    .findLast(Boolean);
  const text = [
    failure && `The subagent did not finish. ${failure}${words ? ' Its last words:' : ''}`,
    words,
    listed(
      'Its commands changed',
      changes.map(({ path }) => path),
    ),
    listed(
      'It was not allowed to run',
      denied.map(({ call }) => `${call.tool} ${call.target}`),
    ),
  ];
  return {
    ...cutOutput(text.filter(Boolean).join('\n\n'), failure !== undefined),
    outcome: failure ? 'failed' : 'ok',
    detail: plural(turns.length, 'turn'),
    changes,
  };
}

function listed(lead: string, items: string[]): string | undefined {
  const all = [...new Set(items)];
  const more = all.length > MOST_NAMED ? `; and ${all.length - MOST_NAMED} more` : '';
  return all.length > 0 ? `[${lead}: ${all.slice(0, MOST_NAMED).join('; ')}${more}]` : undefined;
}
