// A recorded conversation as every policy meets it: turns in file order, sized by what each request added.

import { Conversation } from '../../conversation/conversation';
import {
  type NoteEvent,
  promptSize,
  type PromptEvent,
  type ReplyEvent,
  type RequestEvent,
  type StartEvent,
  type ToolResultEvent,
} from '../../conversation/events';
import { Work } from '../work';

export const SYSTEM_TOKENS = 12_000;

export type Content = PromptEvent | ReplyEvent | ToolResultEvent | NoteEvent;

export interface Script {
  start: StartEvent;
  /** Its tokenizer gave the recorded sizes, so whatever a policy adds is counted with it too. */
  recordedModel: string;
  /** Their times never run backwards. */
  events: (Content | RequestEvent)[];
  /** The last turn before each recorded compaction. */
  compactions: number[];
  /** For judging compactions afterwards. No policy sees it. */
  work: Work;
}

export function scriptOf(recorded: Conversation, model: string): Script {
  const start: StartEvent = { ...recorded.start, model, effort: undefined, tokens: SYSTEM_TOKENS };
  const events: Script['events'] = [];
  const compactions: number[] = [];
  let added: Content[] = [];
  let lastSize: number | undefined;
  let lastTurn = 0;
  let at = -Infinity;

  for (const event of recorded.events) {
    switch (event.type) {
      case 'prompt':
      case 'reply':
      case 'toolResult':
      case 'note': {
        at = Math.max(at, event.at);
        lastTurn = Math.max(lastTurn, event.turn);
        const copy = { ...event, at };
        added.push(copy);
        events.push(copy);
        break;
      }
      case 'request': {
        if (event.purpose !== 'agent') break;
        const size = promptSize(event.usage);
        if (lastSize !== undefined && size > lastSize) resize(added, size - lastSize);
        at = Math.max(at, event.at);
        events.push({ ...event, at });
        added = [];
        lastSize = size;
        break;
      }
      case 'squash':
        compactions.push(lastTurn);
        lastSize = undefined;
        break;
      case 'restore':
      case 'undo':
      case 'redo':
      case 'clear':
        lastSize = undefined;
        break;
      default:
    }
  }
  const work = new Work(Conversation.from([start, ...events.filter(({ type }) => type !== 'request')]));
  return { start, recordedModel: recorded.model, events, compactions, work };
}

function resize(events: Content[], total: number): void {
  let left = total;
  let estimateLeft = events.reduce((sum, { tokens }) => sum + tokens, 0);
  for (const event of events) {
    const share = estimateLeft > 0 ? Math.round((left * event.tokens) / estimateLeft) : left;
    if (event.type === 'reply' && event.tokens > 0)
      event.thinkingTokens = Math.floor((event.thinkingTokens * share) / event.tokens);
    left -= share;
    estimateLeft -= event.tokens;
    event.tokens = share;
  }
}
