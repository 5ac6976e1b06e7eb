import './agenda.css';
import type { VNode } from 'preact';
import type { TodoRow } from '../../src/views';
import { Icon, Unseen } from '../controls/parts';
import { useStore } from '../state/hooks';
import { CodeSpans } from './code-spans';
import { useFold } from './strip-fold';

const STATUSES: Record<TodoRow['status'], { icon: string; label: string }> = {
  pending: { icon: 'circle-large', label: 'To do:' },
  in_progress: { icon: 'arrow-circle-right', label: 'In progress:' },
  completed: { icon: 'pass', label: 'Done:' },
};

/** One line with the item in hand, which opens to the whole list. */
export function TodoList(): VNode | null {
  const { state, bridge } = useStore();
  const [isOpen, toggle] = useFold(bridge.saved.showsTodos ?? false, (showsTodos) => bridge.save({ showsTodos }));
  const todos = state.todos.value;
  if (todos.length === 0) return null;
  const open = todos.filter(({ status }) => status !== 'completed');
  const current = open.find(({ status }) => status === 'in_progress') ?? open[0];
  return (
    <section class="agenda" aria-label="To-do list">
      <div class="strip">
        <button class="action spacer" aria-expanded={isOpen} title={current?.content} onClick={toggle}>
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          <span class="agenda-kind">To-do</span>{' '}
          <span class="ellipsis spacer">{!isOpen && <CodeSpans text={current?.content ?? 'All done'} />}</span>{' '}
          <span class="agenda-count">
            {todos.length - open.length} of {todos.length}
            <Unseen>done</Unseen>
          </span>
        </button>
      </div>
      {isOpen && (
        <ul class="todos" tabIndex={0} aria-label="Items">
          {todos.map(({ content, status }) => (
            <li class={status}>
              <Icon name={STATUSES[status].icon} />
              <span>
                <Unseen>{STATUSES[status].label}</Unseen>
                <CodeSpans text={content} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
