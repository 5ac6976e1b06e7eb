// Which files the agent is still working with, and would lose sight of with a range.

import { isAbsolute, isScratch } from '../../activity/project-paths';
import { roleOf } from '../../activity/roles';
import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { NoteEvent, ToolResultEvent } from '../../conversation/events';
import { covers } from '../../conversation/history';
import type { Range } from '../../conversation/parts';
import { baseName } from '../ledger/written-names';
import { type CallRecord, wordsOf } from '../text/passages';

/** The odds that a file is edited next halve with this many turns since its last use. */
const HALF_LIFE_TURNS = 25;
const RECENT_TURNS = 4 * HALF_LIFE_TURNS;
/** Those odds just after a use. On recorded work, a file that only a shell command printed was never edited next. */
const ODDS = { read: 0.15, edited: 0.25, editedOften: 0.4 };
const OFTEN = 3;
/** For a file that the latest prompt or answer names. */
const NAMED_FACTOR = 3;
const LEAST_ODDS = 0.12;

export interface FileInUse {
  path: string;
  /** That it is edited before it is read again. */
  odds: number;
  /** Its size when the agent last saw it. */
  tokens: number;
  /** The call that read it, unless it was last written whole or attached. */
  read?: CallRecord;
}

/** A turn that showed a file's content. */
interface Showing extends Pick<FileInUse, 'tokens' | 'read'> {
  shownAt: number;
}

type Ranked = FileInUse & Showing & Pick<Uses, 'turns'>;

interface Uses {
  showings: Showing[];
  turns: number[];
  edits: number;
}

/** The likeliest first. None that a later turn shows again, or that another conclusion carries as this range left it. */
export function filesInUse(conversation: Conversation, range: Range): FileInUse[] {
  return conversation
    .reader(FileUses)
    .likeliest()
    .filter(({ path, shownAt, turns }) => {
      const last = turns.findLast((turn) => turn <= range.to) ?? 0;
      return shownAt <= range.to && last >= range.from && !isCarried(conversation, path, last, range);
    });
}

/** Whether a conclusion holds the file as it was at this turn or later. Those inside `except` do not count. */
export function isCarried({ conclusions }: Conversation, path: string, turn: number, except?: Range): boolean {
  return conclusions.some(
    (each) =>
      each.squash.carried?.some((file) => file.path === path && file.turn >= turn) && !(except && covers(except, each)),
  );
}

class FileUses {
  private readonly all = new Map<string, Uses>();
  private readonly recent = new Set<string>();
  private readonly spoken = { prompt: 0, answer: 0 };
  private readonly cursor: Cursor;
  private ranked: { events: number; files: Ranked[] } | undefined;

  constructor(private readonly conversation: Conversation) {
    this.cursor = conversation.cursor({
      prompt: ({ turn }) => (this.spoken.prompt = turn),
      reply: ({ turn, calls }) => calls.length === 0 && (this.spoken.answer = turn),
      toolResult: (result) => this.noteResult(result),
      note: (note) => this.noteAttached(note),
      ...ignoring('start', 'toolStarted', 'stop', 'request', 'settings', 'dropThinking', 'rewind', 'rewrite'),
      ...ignoring('undo', 'redo', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  likeliest(): Ranked[] {
    const events = this.conversation.events.length;
    if (this.ranked?.events !== events) this.ranked = { events, files: this.rank() };
    return this.ranked.files;
  }

  private rank(): Ranked[] {
    this.cursor.catchUp();
    const { conversation, spoken } = this;
    const said = [spoken.prompt, spoken.answer]
      .flatMap((n) => conversation.turn(n) ?? [])
      .map(wordsOf)
      .join('\n');
    const files: Ranked[] = [];
    for (const path of this.recent) {
      const uses = this.all.get(path)!;
      const last = uses.turns.at(-1)!;
      const age = conversation.turns.length - last;
      if (age > RECENT_TURNS || conversation.turn(last)?.abandoned) {
        this.recent.delete(path);
        continue;
      }
      const fresh = uses.edits >= OFTEN ? ODDS.editedOften : uses.edits > 0 ? ODDS.edited : ODDS.read;
      const unnamed = fresh * 0.5 ** (age / HALF_LIFE_TURNS);
      const odds = unnamed * (unnamed * NAMED_FACTOR >= LEAST_ODDS && said.includes(baseName(path)) ? NAMED_FACTOR : 1);
      if (odds < LEAST_ODDS) continue;
      // A read that was shortened may only point at an earlier one.
      const showing = uses.showings.findLast(({ read }) => !read?.result?.body.whole) ?? uses.showings.at(-1)!;
      files.push({ path, odds, turns: uses.turns, ...showing });
    }
    return files.sort((a, b) => b.odds - a.odds);
  }

  private noteResult(result: ToolResultEvent): void {
    const turn = this.conversation.turn(result.turn);
    if (turn?.kind !== 'reply' || result.outcome !== 'ok') return;
    const { calls, tokens } = turn.event;
    const call = calls.find(({ id }) => id === result.callId);
    const role = call && roleOf(call.tool);
    if (call && role === 'read')
      for (const path of call.reads ?? [])
        this.use(path, turn.n).showings.push({ shownAt: turn.n, tokens: result.tokens, read: { turn, call, result } });
    for (const path of call?.kind === 'edit' ? (call.writes ?? []) : []) {
      const uses = this.use(path, turn.n);
      uses.edits++;
      if (role === 'write' || uses.showings.length === 0)
        uses.showings.push({ shownAt: role === 'write' ? turn.n : 0, tokens: Math.round(tokens / calls.length) });
    }
  }

  private noteAttached({ seen = [], turn, tokens }: NoteEvent): void {
    // A name in angle brackets stands for something else that the note announced.
    for (const { path } of seen.filter((file) => !file.path.startsWith('<')))
      this.use(path, turn).showings.push({ shownAt: turn, tokens });
  }

  private use(path: string, turn: number): Uses {
    const uses = this.all.get(path) ?? { showings: [], turns: [], edits: 0 };
    this.all.set(path, uses);
    // Reading outside the workspace needs the user's word each time. Only our own agent has several folders.
    const isOutside = this.conversation.start.source === 'agent' ? isScratch(path) : isAbsolute(path);
    if (!isOutside) this.recent.add(path);
    uses.turns.push(turn);
    return uses;
  }
}
