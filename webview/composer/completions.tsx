import type { VNode } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { SkillRow } from '../../src/views';
import { Icon } from '../controls/parts';
import { useLoaded, useStore } from '../state/hooks';

export interface Completion {
  /** Replaces the word before the caret. */
  text: string;
  icon: string;
  /** What to type after it. */
  hint?: string;
  detail?: string;
}

const COMMANDS: Completion[] = [
  { text: '/squash', icon: 'git-merge', detail: 'Rebase the episodes, to a size such as 80k' },
  { text: '/compact', icon: 'fold', detail: 'Squash everything, with an optional focus' },
  { text: '/handoff', icon: 'arrow-right', detail: 'Write HANDOFF.md and start afresh' },
  { text: '/clear', icon: 'clear-all', detail: 'Start afresh; can be undone' },
  { text: '/pin', icon: 'pin', detail: 'Keep a note through every squash' },
  { text: '/mcp', icon: 'plug', detail: 'See and start the MCP servers' },
];
const MENTION_ICONS = { file: 'file', folder: 'folder', problems: 'warning' };

/** What the host does by itself, with no key. */
export function isCommand(text: string): boolean {
  return COMMANDS.some((command) => command.text === text.split(/\s/, 1)[0]) || /^>\s*HANDOFF\.md$/.test(text);
}

/** The command or mention that is being typed at the end of this text. */
export function wordToComplete(beforeCaret: string): string | undefined {
  return /^\/[^\s/]*$|(?<=^|\s)@\S*$/.exec(beforeCaret)?.[0];
}

export function useCompletions(word: string | undefined): Completion[] {
  const { bridge } = useStore();
  const query = word?.startsWith('@') ? word.slice(1) : undefined;
  const mentions = useLoaded(() => (query === undefined ? undefined : bridge.ask('mentions', { query })), [query]);
  const isSlash = word?.startsWith('/');
  const maySeekSkill = isSlash && !isCommand(word!);
  const skills = useLoaded(() => (maySeekSkill ? bridge.ask('skills', {}) : undefined), [maySeekSkill]);
  if (word === undefined) return [];
  if (isSlash) return commandsFor(word, skills.value ?? []);
  return (mentions.value ?? []).map(({ text, kind }) => ({ text: `@${text}`, icon: MENTION_ICONS[kind] }));
}

/** The exact name first, so that Enter sends it. Then names that start so, and then those with a part that does. */
function commandsFor(word: string, skills: SkillRow[]): Completion[] {
  const own = skills
    .map(({ name, description, hint }) => ({ text: `/${name}`, icon: 'book', hint, detail: description }))
    .filter(({ text }) => !isCommand(text));
  const typed = word.slice(1).toLowerCase();
  const rank = ({ text }: Completion): number => {
    const name = text.slice(1).toLowerCase();
    return [
      name === typed,
      name.startsWith(typed),
      name.split(/[-_:.]/).some((part) => part.startsWith(typed)),
    ].indexOf(true);
  };
  return [...COMMANDS, ...own].filter((each) => rank(each) >= 0).toSorted((a, b) => rank(a) - rank(b));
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
          title={[completion.text, completion.hint, completion.detail && `\n${completion.detail}`]
            .filter(Boolean)
            .join(' ')}
          onClick={() => onPick(completion)}
        >
          <Icon name={completion.icon} />
          <span class="ellipsis">{completion.text}</span>
          {completion.hint && <span class="hint ellipsis">{completion.hint}</span>}
          {completion.detail && <span class="detail ellipsis">{completion.detail}</span>}
        </li>
      ))}
    </ul>
  );
}
