// A scripted conversation to try squashing on. Its replies, tool output and cache use are all simulated.

import { startEvent } from '../agent/start';
import { DEFAULT_MODEL } from '../models/catalog';
import type { LogEvent } from '../conversation/events';
import { chaseClockSkew, chaseCookiesAndProxy } from './dead-ends';
import { fixRace, fixTabsAndCommit } from './fix';
import { addIndex, draftReleaseNotes, explainSlowExport, reviewSwaps } from './follow-ups';
import { Simulation } from './simulation';
import { Workspace } from './sample-tools';

const LUNCH_MINUTES = 48;

/** It ends at `now`, so its simulated cache is still warm. */
export function sampleEvents(now: number): LogEvent[] {
  const start = startEvent({ at: 0, cwd: '/sample/rota', model: DEFAULT_MODEL, rules: '' });
  const chat = new Simulation({ ...start, source: 'sample' });
  const tools = new Workspace();
  chat.conversation.apply({ type: 'settings', at: 0, title: 'Fixes for the next release' });
  chaseClockSkew(chat, tools);
  chaseCookiesAndProxy(chat, tools);
  chat.pause(LUNCH_MINUTES);
  fixRace(chat, tools);
  fixTabsAndCommit(chat, tools);
  reviewSwaps(chat, tools);
  explainSlowExport(chat, tools);
  addIndex(chat, tools);
  draftReleaseNotes(chat, tools);
  return chat.conversation.events.map((event) => ({ ...event, at: event.at + now - chat.now }));
}
