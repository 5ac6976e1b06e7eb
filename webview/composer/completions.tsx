import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import { Icon } from '../controls/parts';
import { useLoaded, useStore } from '../state/hooks';

export interface Completion {
  /** Replaces the word before the caret. */
  text: string;
  icon: string;
  detail?: string;
}

const COMMANDS: Completion[] = [
  { text: '/squash', icon: 'git-merge', detail: 'Rebase the episodes, to a size such as 80k' },
  { text: '/compact', icon: 'fold', detail: 'Squash everything, with an optional focus' },
  { text: '/handoff', icon: 'arrow-right', detail: 'Write HANDOFF.md and start afresh' },
  { text: '/clear', icon: 'clear-all', detail: 'Start afresh; can be undone' },
  { text: '/pin', icon: 'pin', detail: 'Keep a note through every squash' },
];
const MENTION_ICONS = { file: 'file', folder: 'folder', problems: 'warning' };

/** What the host does by itself, with no key. */
export function isCommand(text: string): boolean {
  return COMMANDS.some((command) => command.text === text.split(/\s/, 1)[0]) || /^>\s*HANDOFF\.md$/.test(text);
}

/** The command or mention that is being typed at the end of this text. */
export function wordToComplete(beforeCaret: string): string | undefined {
  return /^\/\w*$|(?<=^|\s)@\S*$/.exec(beforeCaret)?.[0];
}

export function useCompletions(word: string | undefined): Completion[] {
  const { bridge } = useStore();
  const query = word?.startsWith('@') ? word.slice(1) : undefined;
  const mentions = useLoaded(() => (query === undefined ? undefined : bridge.ask('mentions', { query })), [query]);
  if (word === undefined) return [];
  if (query === undefined) return COMMANDS.filter(({ text }) => text.startsWith(word));
  return (mentions.value ?? []).map(({ text, kind }) => ({ text: `@${text}`, icon: MENTION_ICONS[kind] }));
}

interface ListProps {
  completions: Completion[];
  active: number;
  onPick: (completion: Completion) => void;
}

export function CompletionList({ completions, active, onPick }: ListProps): VNode {
  useLayoutEffect(
    () => document.getElementById(`completion-${active}`)?.scrollIntoView({ block: 'nearest' }),
    [active],
  );
  return (
    <ul
      id="completions"
      class="completions"
      role="listbox"
      aria-label="Completions"
      tabIndex={0}
      onMouseDown={(event) => event.preventDefault()}
    >
      {completions.map((completion, index) => (
        <li
          id={`completion-${index}`}
          role="option"
          aria-selected={index === active}
          title={completion.detail ?? completion.text}
          onClick={() => onPick(completion)}
        >
          <Icon name={completion.icon} />
          <span class="ellipsis">{completion.text}</span>
          {completion.detail && <span class="detail ellipsis">{completion.detail}</span>}
        </li>
      ))}
    </ul>
  );
}
