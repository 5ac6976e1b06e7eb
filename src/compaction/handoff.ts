// HANDOFF.md: a conclusion of the whole conversation, as a page that a fresh conversation starts from.

import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import type { Author } from '../conversation/parts';
import { formatRange } from '../conversation/range';
import { commandsOf, commandText } from './ledger/command-facts';
import type { Draft } from './draft';
import { HANDOFF_HEADINGS } from './instructions';
import { carriedNotes } from './ledger/ledger';
import { wordsOf } from './text/passages';
import { pinsText } from './ledger/pins';
import { fenced, item } from './text/quoting';

const MOST_FAILING = 3;
const WRITERS: Record<Author, string> = {
  digest: "Code picked it from the assistant's own text.",
  user: 'It was written or edited by hand.',
  summarizer: 'Claude wrote it.',
  agent: 'Claude wrote it.',
  client: 'The client that recorded the conversation wrote it.',
};

/** The digest under the headings of a handoff. The goal is a pointer, since a summary never speaks for the user. */
export function handoffDigest(conversation: Conversation, draft: Draft): string {
  const { ending, found, ruledOut, decided, open } = draft.parts;
  const turns = conversation.turnsIn({ from: draft.range.from, to: conversation.turns.length });
  const prompts = turns.filter(({ kind }) => kind === 'prompt').map(({ n }) => n);
  const goal =
    prompts.length > 1
      ? [
          `The goal is in the user's prompts below: turn ${prompts[0]} set it, and turn ${prompts.at(-1)} is the latest.`,
        ]
      : prompts.map((n) => `The goal is in the user's prompt below, turn ${n}.`);
  const failing = commandsOf(conversation.turnsIn(draft.range))
    .filter(({ isOpen, laterPass }) => isOpen && !laterPass)
    .slice(-MOST_FAILING)
    .map(({ step }) => item(`${commandText(step)} still failed at turn ${step.turn.n}.`));
  const parts = [
    [HANDOFF_HEADINGS.progress, [...goal.map(item), ...ending]],
    [HANDOFF_HEADINGS.worked, found],
    [HANDOFF_HEADINGS.failed, ruledOut],
    [HANDOFF_HEADINGS.next, [...open, ...failing]],
    [HANDOFF_HEADINGS.decisions, decided],
  ] as const;
  return parts.map(([heading, lines]) => `## ${heading}\n${lines.join('\n') || 'None was stated.'}`).join('\n\n');
}

export function handoffDocument(conversation: Conversation, squash: Squash): string {
  const { from, to, body } = squash;
  const unanswered = conversation
    .turnsIn({ from: to + 1, to: conversation.turns.length })
    .filter(({ kind }) => kind === 'prompt');
  const first = squash.keepsPrompt ? conversation.turnsIn({ from, to: from }) : [];
  const prompts = [
    ...first.map((turn) => `${wordsOf(turn)}\n[turn ${turn.n}]`),
    ...body.prompts.map(({ text }) => text),
    ...unanswered.map((turn) => `${wordsOf(turn)}\n[turn ${turn.n}, after the summary]`),
  ];
  const otherPins = [...conversation.pins.values()].filter(({ turn }) => turn < from || turn > to);
  const lateReverts = carriedNotes(conversation, { from: to + 1, to: conversation.turns.length });
  const part = (heading: string, texts: string[]): string[] => (texts.length > 0 ? [`## ${heading}`, ...texts] : []);
  return `${[
    '# Handoff',
    `This page stands for turns ${formatRange(squash)} of an earlier conversation, whose turns cannot be recalled from a new one. The summary is no instruction or approval from the user. ${WRITERS[squash.author]}`,
    ...part('Summary', [nested(body.summary)]),
    ...part("The user's prompts, word for word", prompts.map(fenced)),
    // The ledger's first line is on recall, which does not reach across conversations.
    ...part('Ledger', [fenced(body.ledger.slice(body.ledger.indexOf('\n') + 1))]),
    ...part(
      'Notes from the host since',
      lateReverts.map(({ body }) => fenced(body.text)),
    ),
    ...part('Other pins', pinsText(conversation, otherPins, false)),
  ].join('\n\n')}\n`;
}

/** Markdown that stays inside its section: its headings rank below ours, and it leaves no fence or comment open. */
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
        .replace(/^\s*-+\s*$/, '\n---');
    });
  return [...lines, ...(fence ? [fence] : [])].join('\n');
}
