// A recorded conversation as every policy meets it: turns in file order, sized by what each request added.

import { Conversation } from '../conversation/conversation';
import { type Handlers, ignoring } from '../conversation/cursor';
import type {
  HistoryEvent,
  NoteEvent,
  PromptEvent,
  ReplyEvent,
  RequestEvent,
  StartEvent,
  ToolResultEvent,
} from '../conversation/events';
import { squashesOf } from '../conversation/history';
import { promptSize } from '../conversation/parts';
import { Work } from '../strategy/work/work';

export const SYSTEM_TOKENS = 12_000;

const SUMMARY = { share: 0.04, least: 1_000, most: 8_000 };

/** The size of a model-written summary, which is the same under every policy. */
export function modelledSummaryTokens(range: number): number {
  return Math.round(Math.min(Math.max(range * SUMMARY.share, SUMMARY.least), SUMMARY.most));
}

export type Content = PromptEvent | ReplyEvent | ToolResultEvent | NoteEvent;

export interface Script {
  file: string;
  start: StartEvent;
  /** Its tokenizer gave the recorded sizes, so whatever a policy adds is counted with it too. */
  recordedModel: string;
  /** Their times never run backwards. */
  events: (Content | RequestEvent)[];
  /** The requests that another file has been billed for, each with the events that led up to it. */
  repeated: ReadonlySet<Content | RequestEvent>;
  /** The last turn before each recorded compaction. */
  compactions: number[];
  /** For judging compactions afterwards. No policy sees it. */
  work: Work;
}

export function scriptOf(
  recorded: Conversation,
  model: string,
  file = '',
  repeatedRequests: ReadonlySet<RequestEvent> = new Set(),
): Script {
  const start: StartEvent = { ...recorded.start, model, effort: undefined, tokens: SYSTEM_TOKENS };
  const events: Script['events'] = [];
  const compactions: number[] = [];
  const repeated = new Set<Content | RequestEvent>();
  let ownCompactions = 0;
  let added: Content[] = [];
  let lastSize: number | undefined;
  let lastTurn = 0;
  let at = -Infinity;

  const add = (event: Content): void => {
    at = Math.max(at, event.at);
    lastTurn = Math.max(lastTurn, event.turn);
    const copy = { ...event, at };
    added.push(copy);
    events.push(copy);
  };
  const change = (event: HistoryEvent): void => {
    if (event.type === 'rewrite' && squashesOf(event).length > 0) compactions.push(lastTurn);
    lastSize = undefined;
  };
  const request = (event: RequestEvent): void => {
    if (event.purpose !== 'agent') return;
    const size = promptSize(event.usage);
    if (lastSize !== undefined && size > lastSize) resize(added, size - lastSize);
    at = Math.max(at, event.at);
    const copy = { ...event, at };
    events.push(copy);
    if (repeatedRequests.has(event)) {
      for (const each of [...added, copy]) repeated.add(each);
      compactions.length = ownCompactions;
    }
    ownCompactions = compactions.length;
    added = [];
    lastSize = size;
  };
  const handlers: Handlers = {
    prompt: add,
    reply: add,
    toolResult: add,
    note: add,
    request,
    rewrite: change,
    undo: change,
    redo: change,
    ...ignoring('start', 'toolStarted', 'stop', 'settings', 'dropThinking', 'rewind'),
    ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
  };
  recorded.cursor(handlers).catchUp();
  const work = new Work(Conversation.from([start, ...events.filter(({ type }) => type !== 'request')]));
  return { file, start, recordedModel: recorded.model, events, repeated, compactions, work };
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
