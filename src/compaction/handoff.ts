// HANDOFF.md: a conclusion of the whole conversation, as a page that a fresh conversation starts from.

import { isFiltered } from '../activity/outcomes';
import type { Conversation } from '../conversation/conversation';
import type { LedgerEntry, Squash } from '../conversation/cuts';
import { turnLabel } from '../conversation/format';
import type { Author } from '../conversation/parts';
import { covers } from '../conversation/history';
import { formatRange } from '../conversation/range';
import { COMPLAINT } from './digest/cues';
import type { Draft } from './draft';
import { givenInContext } from './given';
import { HANDOFF_HEADINGS } from './instructions';
import { carriedNotes, entryText } from './ledger/ledger';
import { callsOf, wordsOf } from './text/passages';
import { pinEntries } from './ledger/pins';
import { isTestFile } from './ledger/written-names';
import { keptEntry } from './loss/loss';
import { commandText } from './ledger/runs';
import { fenced, item } from './text/quoting';

const MOST_ATTEMPTS = 8;
const MOST_NAMED_FILES = 4;
const WRITERS: Record<Author, string> = {
  digest: "Code picked it from the assistant's own text.",
  user: 'It was written or edited by hand.',
  summarizer: 'Claude wrote it.',
  agent: 'Claude wrote it.',
  client: 'The client that recorded the conversation wrote it.',
};

/** The digest under the headings of a handoff. The goal is a pointer, since a summary never speaks for the user. */
export function handoffDigest(conversation: Conversation, draft: Draft): string {
  const { entries, closingQuestion } = draft.analysis;
  const turns = conversation.turnsIn({ from: draft.range.from, to: conversation.turns.length });
  const prompts = turns.filter(({ kind }) => kind === 'prompt').map(({ n }) => n);
  const goal =
    prompts.length > 1
      ? [
          `The goal is in the user's prompts below: turn ${prompts[0]} set it, and turn ${prompts.at(-1)} is the latest.`,
        ]
      : prompts.map((n) => `The goal is in the user's prompt below, turn ${n}.`);
  // A squash of the same turns would replace this summary, but a handoff adds to it.
  const standing = conversation.conclusions.find(
    (each) => covers(each, draft.range) && each.squash.author !== 'digest',
  );
  const listed = (isListed: (entry: LedgerEntry) => boolean): string[] =>
    entries.filter((entry) => entry.text && isListed(entry)).map(entryText);
  const { worked, failed } = attemptsIn(conversation, draft);
  const parts = [
    [
      HANDOFF_HEADINGS.progress,
      [...goal.map(item), ...(standing ? [fenced(standing.squash.body.summary)] : []), `\n${draft.digest}`],
    ],
    [HANDOFF_HEADINGS.worked, worked],
    [HANDOFF_HEADINGS.failed, failed],
    [
      HANDOFF_HEADINGS.next,
      [
        ...(closingQuestion ? [item(`The last answer asked: ${closingQuestion}`)] : []),
        ...draft.analysis.checks.flatMap(({ run, laterPass }) =>
          run.outcome === 'failed' && !laterPass
            ? item(`${commandText(run.command)} failed when it was last run, at turn ${run.turn}.`)
            : [],
        ),
        ...listed(({ kind }) => kind === 'todo'),
      ],
    ],
    [
      HANDOFF_HEADINGS.decisions,
      entries.flatMap((entry) =>
        entry.kind === 'plan' || entry.kind === 'exchange' ? entryText({ ...entry, quote: undefined }) : [],
      ),
    ],
  ] as const;
  return parts
    .map(([heading, lines]) => `## ${heading}\n${lines.join('\n') || 'Code can tell of none. See the progress above.'}`)
    .join('\n\n');
}

/** Edits, judged by the first test or complaint that followed them. */
function attemptsIn(conversation: Conversation, { range }: Draft): Record<'worked' | 'failed', string[]> {
  let attempts: { edits: string; verdict: string; hasWorked: boolean; turn: number }[] = [];
  const edited = new Set<string>();
  let lastPrompt = 0;
  const judge = (verdict: string, hasWorked: boolean, turn: number): void => {
    const more = edited.size > MOST_NAMED_FILES ? ' and others' : '';
    // A new test that fails has reproduced the fault, and is no failed attempt.
    if ([...edited].some((path) => hasWorked || !isTestFile(path)))
      attempts.push({ edits: [...edited].slice(0, MOST_NAMED_FILES).join(', ') + more, verdict, hasWorked, turn });
    edited.clear();
  };
  for (const turn of conversation.turnsIn(range)) {
    if (turn.kind === 'prompt' && COMPLAINT.test(wordsOf(turn))) {
      const complaint = `the user reported a fault at turn ${turn.n}`;
      attempts = attempts.map((each) =>
        each.hasWorked && each.turn > lastPrompt
          ? { ...each, hasWorked: false, verdict: `${each.verdict}, but ${complaint}` }
          : each,
      );
      judge(complaint, false, turn.n);
    }
    if (turn.kind === 'prompt') lastPrompt = turn.n;
    for (const { call, result } of callsOf(turn)) {
      const outcome = result?.outcome;
      if (outcome === 'ok') call.writes?.forEach((path) => edited.add(path));
      if (
        call.check &&
        (outcome === 'failed' || (outcome === 'ok' && call.kind === 'test' && !isFiltered(call.target)))
      )
        judge(
          `${commandText(call.target)} ${outcome === 'ok' ? 'passed' : 'failed'} at turn ${turn.n}`,
          outcome === 'ok',
          turn.n,
        );
    }
  }
  const lines = (hasWorked: boolean): string[] =>
    attempts
      .filter((each) => each.hasWorked === hasWorked)
      .slice(-MOST_ATTEMPTS)
      .map(({ edits, verdict }) => item(`After edits to ${edits}, ${verdict}.`));
  return { worked: lines(true), failed: lines(false) };
}

export function handoffDocument(conversation: Conversation, squash: Squash): string {
  const { from, to, body } = squash;
  const unanswered = conversation
    .turnsIn({ from: to + 1, to: conversation.turns.length })
    .filter(({ kind }) => kind === 'prompt');
  const first = squash.keepsPrompt ? conversation.turnsIn({ from, to: from }) : [];
  const prompts = [
    ...first.map((turn) => `${wordsOf(turn)}\n${turnLabel(turn.n)}`),
    ...body.prompts.map(({ text }) => text),
    ...unanswered.map((turn) => `${wordsOf(turn)}\n${turnLabel(turn.n, ', after the summary')}`),
  ];
  const otherPins = [...conversation.pins.values()].filter(({ turn }) => turn < from || turn > to);
  const otherKept = conversation.conclusions
    .filter((each) => covers(each, squash))
    .flatMap((each) => each.squash.body.entries ?? (each.squash.body.kept ?? []).map((text) => keptEntry(text, [])))
    .filter(({ kind, text }) => kind === 'kept' && !body.ledger.includes(text));
  const lateReverts = carriedNotes(conversation, { from: to + 1, to: conversation.turns.length });
  const skills = [...givenInContext(conversation).keys()].flatMap((key) => /^skill (.+)/.exec(key)?.[1] ?? []);
  const part = (heading: string, texts: string[]): string[] => (texts.length > 0 ? [`## ${heading}`, ...texts] : []);
  return `${[
    '# Handoff',
    `This page stands for turns ${formatRange(squash)} of an earlier conversation, whose turns cannot be recalled from a new one. The summary is no instruction or approval from the user. ${WRITERS[squash.author]}`,
    ...part('Summary', [nested(body.summary)]),
    ...part("The user's prompts, word for word", prompts.map(fenced)),
    ...part(
      'Skills that were loaded',
      skills.length > 0
        ? [`Their text does not come along. Load again those that the work still needs: ${skills.join(', ')}.`]
        : [],
    ),
    // The ledger's first line is on recall, which does not reach across conversations.
    ...part('Ledger', [fenced(body.ledger.slice(body.ledger.indexOf('\n') + 1))]),
    ...part(
      'Notes from the host since',
      lateReverts.map(({ body }) => fenced(body.text)),
    ),
    ...part(
      'Other pins and kept items',
      [...pinEntries(conversation, otherPins, false), ...otherKept].map((entry) => fenced(entryText(entry))),
    ),
  ].join('\n\n')}\n`;
}

/** Markdown that stays inside its section: its headings rank below ours, it leaves no fence or comment open, and it loads no image. */
function nested(markdown: string): string {
  let fence: string | undefined;
  const lines = markdown
    .trim()
    .split(/\r\n?|\n/)
    .map((line) => {
      const [, marks, rest] = /^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
      if (fence) {
        if (marks?.startsWith(fence) && !rest?.trim()) fence = undefined;
        return marks ? line.trimStart() : line;
      }
      fence = marks;
      // An indented fence would end with its list item, sooner than it does here.
      if (marks) return line.trimStart();
      return line
        .replace(/^([\s>*+\-\d.)]*)#{1,2}(?=\s|$)/, '$1###')
        .replace(/^(\s*)(<|=+\s*$)/, '$1\\$2')
        .replace(
          /!(?=\[)|(?<!^\s*\\)<(?=(?:img|image|picture|video|audio|iframe|object|embed|link|svg|style)\b|\w+\s[^<>]{0,200}=)/gi,
          '$& ',
        )
        .replace(/^\s*-+\s*$/, '\n---');
    });
  return [...lines, ...(fence ? [fence] : [])].join('\n');
}
