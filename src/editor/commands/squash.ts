import * as vscode from 'vscode';
import { isOrphan } from '../../compaction/inheritance';
import type { Conclusion } from '../../conversation/history';
import type { Forecast } from '../../cache/cache-figures';
import { forecastRewrite } from '../../cache/forecast';
import { pastePrompt } from '../../compaction/instructions';
import { type Context, withoutKeptPrompts } from '../../conversation/context';
import { formatDollars, formatTokens } from '../../conversation/format';
import type { Range } from '../../conversation/parts';
import { formatRange, requireSquashable, snapRange } from '../../conversation/range';
import { previewAll } from '../../host/actions';
import { joinEpisode, splitEpisode } from '../../host/split-and-join';
import { clear, pinNote, pinTurn, restore, restoreForecast, undoOrRedo } from '../../open/changes';
import type { OpenConversation } from '../../open/open-conversation';
import { describeRewrite } from '../../rewrite/commit';
import { Episodes } from '../../strategy/episodes/episodes';
import { type CommandContext, type Commands, pick, plain, rowOf } from './command-context';
import { pickBound, pickByTurn, pickConclusion, pickTurn, turnChoice } from './pickers';

const STEPS = {
  undo: { label: 'Undo', done: 'Undid', back: 'redo' },
  redo: { label: 'Redo', done: 'Redid', back: 'undo' },
} as const;

export const squashCommands: Commands = {
  async squashTurns(context) {
    const open = context.host.current;
    const selection = selectionOf(open);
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
    const open = context.host.current;
    const from =
      rowOf(argument).turn ?? (await pickBound('Squash from Turn to Now', squashable(open).toReversed(), 'from'));
    if (from) await preview(context, { from, to: open.conversation.turns.length });
  },

  async editConclusion(context, argument) {
    const conclusion = await pickConclusion(context.host, argument, 'Edit Conclusion');
    if (conclusion) await preview(context, conclusion);
  },

  async restoreConclusion({ host }, argument) {
    const open = host.current;
    const price = ({ id, squash }: Conclusion): string =>
      isOrphan(open.conversation, squash) ? 'Its turns are not in this copy' : priceOf(open, restoreForecast(open, id));
    const conclusion = await pickConclusion(host, argument, 'Restore Conclusion to Its Turns', price);
    if (conclusion) restore(open, conclusion.id);
  },

  undo: (context) => takeStep(context, 'undo'),
  redo: (context) => takeStep(context, 'redo'),

  async compact({ host, view }) {
    await previewAll(host, 'squash');
    await view.reveal();
  },

  async handoff({ host, view }) {
    await previewAll(host, 'handoff');
    await view.reveal();
  },

  clear: ({ host }) => clear(host.current),

  async splitEpisode({ host }, argument) {
    const open = host.current;
    const turn = await pickTurn(host, argument, 'Split Episode: the first turn of the new one');
    if (turn) splitEpisode(open, turn);
  },

  async joinEpisode({ host }, argument) {
    const open = host.current;
    const turn = rowOf(argument).episode ?? (await pickJoin(open));
    if (turn) joinEpisode(open, turn);
  },

  async pinTurn({ host }, argument) {
    const turn = await pickTurn(host, argument, 'Pin Turn');
    if (turn) await pinTurn(host.current, turn);
  },

  async pinNote({ host }) {
    const open = host.current;
    const text = await vscode.window.showInputBox({
      title: 'Pin Note',
      prompt: 'It survives every squash and handoff word for word.',
    });
    if (text?.trim()) await pinNote(open, text);
  },

  async unpin({ host }, argument) {
    const open = host.current;
    const pins = [...open.conversation.pins.values()];
    if (pins.length === 0) throw new Error('Nothing is pinned.');
    const choices = pins.map(({ id, turn, text }) => ({
      label: text ? `$(note) ${plain(text)}` : turnChoice(open.conversation.turn(turn)!).label,
      value: id,
      from: turn,
      to: turn,
    }));
    const id =
      pins.find(({ turn, text }) => !text && turn === rowOf(argument).turn)?.id ?? (await pickByTurn('Unpin', choices));
    if (id) open.append({ type: 'unpin', at: open.now(), id });
  },

  async copySummaryPrompt({ host }) {
    const { conversation, previewer } = host.current;
    const range = previewer.subject ?? selectionOf(host.current);
    if (!range) throw new Error('Select the turns to summarize first.');
    await vscode.env.clipboard.writeText(pastePrompt(conversation, range));
    host.tell('Copied. Give it to Claude Code in that conversation, then paste the answer over the summary.');
  },

  search: ({ view }) => view.reveal({ type: 'show', panel: 'search' }),
  showPicture: ({ view }) => view.reveal({ type: 'show', panel: 'picture' }),
};

/** A hidden sidebar cannot take back a selection that has been cleared. */
function selectionOf({ selection, conversation }: OpenConversation): Range | undefined {
  return selection && selection.from > conversation.clearedThrough ? selection : undefined;
}

function pickJoin({ conversation }: OpenConversation): Promise<number | undefined> {
  const episodes = conversation.reader(Episodes).all.filter(({ from }) => from > conversation.clearedThrough);
  if (episodes.length < 2) throw new Error('The context has no two episodes to join.');
  const choices = episodes.slice(1).map((episode, index) => ({
    label: plain(episode.title),
    description: formatRange(episode),
    detail: `Joins: ${plain(episodes[index]!.title)}`,
    value: episode.from,
  }));
  return pick('Join Episode to the One Before', choices.toReversed());
}

function squashable({ conversation }: OpenConversation): Context {
  const { to } = requireSquashable(conversation);
  return withoutKeptPrompts(conversation.context).filter(({ first }) => first <= to);
}

async function preview({ host, view }: CommandContext, range: Range): Promise<void> {
  const { conversation, previewer } = host.current;
  await previewer.show(snapRange(conversation, range) ?? range);
  await view.reveal();
}

/** At rest, nothing is billed until the next prompt. A running agent would pay at once, so then the price comes first. */
async function takeStep({ host }: CommandContext, type: 'undo' | 'redo'): Promise<void> {
  const open = host.current;
  const cause = open.conversation.history[type]?.cause;
  if (!cause) throw new Error(`There is nothing to ${type}.`);
  const what = `the ${describeRewrite(cause)}`;
  const detail = priceOf(open, forecastRewrite(open.cache, { type, at: open.now() }, open.now()));
  const { label, done, back } = STEPS[type];
  if (open.isRunning && !(await pick('When This Turn Ends', [{ label: `${label} ${what}`, detail, value: true }])))
    return;
  const wasAsked = open.isRunning;
  const actions = [{ label: STEPS[back].label, command: back }];
  undoOrRedo(open, type, cause, (isApplied) => {
    if (isApplied && !wasAsked) host.notify({ level: 'info', text: `${done} ${what}. ${detail}`, actions }, open);
  });
}

function priceOf(
  { plugin }: OpenConversation,
  { tokensBefore, tokensAfter, renewals, unchangedDollars }: Forecast,
): string {
  const dollars = [...new Set(renewals.map((renewal) => formatDollars(renewal.dollars)))].join(' to ');
  // Claude Code may run on a subscription.
  const basis = plugin ? ', at API prices' : '';
  return `${formatTokens(tokensBefore)} → ${formatTokens(tokensAfter)} tokens; the next request costs ${dollars} instead of ${formatDollars(unchangedDollars)}${basis}.`;
}
