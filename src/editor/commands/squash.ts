import * as vscode from 'vscode';
import { forecastRewrite } from '../../cache/forecast';
import { pastePrompt } from '../../compaction/instructions';
import type { Range, Rewrite } from '../../conversation/events';
import { formatDollars, formatTokens } from '../../conversation/format';
import { snapRange, squashableRange } from '../../conversation/range';
import { previewAll } from '../../host/actions';
import type { OpenConversation } from '../../host/open-conversation';
import { clear, describeRewrite, redo, restore, undo } from '../../host/rewrites';
import { type CommandContext, type Commands, pick, plain, rowOf } from './context';
import { pickBound, pickConclusion, pickTurn, turnChoice } from './pickers';

export const squashCommands: Commands = {
  async squashTurns(context) {
    const { open, selection } = context.host.current;
    if (selection) return preview(context, selection);
    const segments = squashable(open);
    const from = await pickBound('Squash Turns: the first', segments, 'from');
    const to =
      from &&
      (await pickBound(
        `Squash Turns: from ${from} through`,
        segments.filter(({ first }) => first >= from),
        'to',
      ));
    if (from && to) await preview(context, { from, to });
  },

  async squashFromTurn(context, argument) {
    const { open } = context.host.current;
    const from =
      rowOf(argument).turn ?? (await pickBound('Squash from Turn to Now', squashable(open).toReversed(), 'from'));
    if (from) await preview(context, { from, to: open.conversation.turns.length });
  },

  async editConclusion(context, argument) {
    const conclusion = await pickConclusion(context.host, argument, 'Edit Conclusion');
    if (conclusion) await preview(context, conclusion);
  },

  async restoreConclusion({ host }, argument) {
    const { open } = host.current;
    const price = ({ id }: { id: number }): string =>
      priceOf(open, { type: 'restore', at: open.now(), conclusion: id });
    const conclusion = await pickConclusion(host, argument, 'Restore Conclusion to Its Turns', price);
    if (conclusion) restore(open, conclusion.id);
  },

  undo: (context) => step(context, 'undo'),
  redo: (context) => step(context, 'redo'),

  async compact({ host, view }) {
    previewAll(host, 'squash');
    await view.reveal();
  },

  async handoff({ host, view }) {
    previewAll(host, 'handoff');
    await view.reveal();
  },

  clear: ({ host }) => clear(host.current.open),

  async pinTurn({ host }, argument) {
    const turn = await pickTurn(host, argument, 'Pin Turn');
    if (turn) host.current.pin({ turn });
  },

  async pinNote({ host }) {
    const active = host.current;
    const text = await vscode.window.showInputBox({
      title: 'Pin Note',
      prompt: 'It survives every squash and handoff word for word.',
    });
    if (text?.trim()) active.pin({ text });
  },

  async unpin({ host }, argument) {
    const { open } = host.current;
    const pins = [...open.conversation.pins.values()];
    if (pins.length === 0) throw new Error('Nothing is pinned.');
    const choices = pins.map(({ id, turn, text }) => ({
      label: text ? `$(note) ${plain(text)}` : turnChoice(open.conversation.turn(turn)!).label,
      value: id,
    }));
    const id =
      pins.find(({ turn, text }) => !text && turn === rowOf(argument).turn)?.id ?? (await pick('Unpin', choices));
    if (id) open.append({ type: 'unpin', at: open.now(), id });
  },

  async copySummaryPrompt({ host }) {
    const { open, previewer, selection } = host.current;
    const range = previewer.subject ?? selection;
    if (!range) throw new Error('Select the turns to summarize first.');
    await vscode.env.clipboard.writeText(pastePrompt(open.conversation, range));
    host.tell('Copied. Give it to Claude Code in that conversation, then paste the answer over the summary.');
  },

  search: ({ view }) => view.reveal({ type: 'show', panel: 'search' }),
  showPicture: ({ view }) => view.reveal({ type: 'show', panel: 'picture' }),
};

function squashable({ conversation }: OpenConversation): typeof conversation.context {
  const whole = squashableRange(conversation);
  if (!whole) throw new Error('There is nothing to squash yet: the context has no answered turn.');
  return conversation.context.filter(({ first }, index, all) => first <= whole.to && all[index + 1]?.first !== first);
}

async function preview({ host, view }: CommandContext, range: Range): Promise<void> {
  const { open, previewer } = host.current;
  previewer.show(snapRange(open.conversation, range) ?? range);
  await view.reveal();
}

/** Nothing is billed until the next request, and the step can be taken back before then. */
function step({ host }: CommandContext, type: 'undo' | 'redo'): void {
  const { open } = host.current;
  const cause = open.conversation.history[type]?.cause;
  const price = priceOf(open, { type, at: open.now() });
  (type === 'undo' ? undo : redo)(open);
  if (!cause) return;
  const done = open.isRunning ? `Will ${type}` : { undo: 'Undid', redo: 'Redid' }[type];
  const back =
    type === 'undo' ? ({ label: 'Redo', command: 'redo' } as const) : ({ label: 'Undo', command: 'undo' } as const);
  host.tell(`${done} the ${describeRewrite(cause)}. ${price}`, back);
}

function priceOf(open: OpenConversation, event: Rewrite): string {
  const { tokensBefore, tokensAfter, readings, unchangedDollars } = forecastRewrite(open.cache, [event], open.now());
  const dollars = [...new Set(readings.map((reading) => formatDollars(reading.dollars)))].join(' to ');
  return `${formatTokens(tokensBefore)} → ${formatTokens(tokensAfter)} tokens; the next request costs ${dollars} instead of ${formatDollars(unchangedDollars)}.`;
}
