import './parts.css';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn, withMeanings } from '../../src/conversation/meanings';
import type { Command } from '../../src/views';
import { useStore } from '../state/hooks';

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}

export function Icon({ name }: { name: string }): VNode {
  return <i class={classes('codicon', `codicon-${name}`, name === 'loading' && 'codicon-modifier-spin')} aria-hidden />;
}

interface ActionProps {
  onClick: () => void;
  icon?: string;
  /** The accessible name and tooltip, where the content alone is not one. */
  label?: string;
  title?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

/** A flat button, as in the editor's toolbars. */
export function Action({ onClick, icon, label, title = label, disabled, children }: ActionProps): VNode {
  return (
    <button class="action" aria-label={label} title={title} disabled={disabled} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {children && <span class="ellipsis">{children}</span>}
    </button>
  );
}

/** Shows a setting's value, and opens the editor's own picker for it. */
export function Picker({ name, value, command }: { name: string; value?: string; command: Command }): VNode {
  const store = useStore();
  const label = value ? `${name}: ${value}` : name;
  return (
    <button class="action picker" aria-label={label} title={withMeanings(label)} onClick={() => store.run(command)}>
      <span class="ellipsis">{value ?? name}</span>
      <Icon name="chevron-down" />
    </button>
  );
}

export function Link({ onClick, label, title, children }: ActionProps): VNode {
  return (
    // The second of a double click would land on the next question's link.
    <button class="link" aria-label={label} title={title} onClick={(event) => event.detail < 2 && onClick()}>
      {children}
    </button>
  );
}

/** Words for screen readers alone. */
export function Unseen({ children }: { children: string }): VNode {
  return <span class="unseen"> {children} </span>;
}

export function TurnNumber({ n }: { n: number }): VNode {
  return (
    <span class="number">
      <Unseen>Turn</Unseen>
      {n}
    </span>
  );
}

/** An estimate is italic and has a tilde; a measurement has neither. */
export function Tokens({ count, estimated }: { count: number; estimated?: boolean }): VNode {
  return (
    <span
      class={classes('tokens', estimated && 'estimate')}
      title={`${Math.round(count).toLocaleString('en')} tokens, ${estimated ? 'estimated' : 'measured'}\n\n${meaningOf('token')}`}
    >
      {estimated && '~'}
      {formatTokens(count)}
      <Unseen>tokens</Unseen>
    </span>
  );
}

interface SectionProps {
  title: string;
  note?: ComponentChildren;
  open?: boolean;
  children: ComponentChildren;
}

export function Section({ title, note, open: startsOpen = false, children }: SectionProps): VNode {
  const { viewport } = useStore().timeline;
  const [open, setOpen] = useState(startsOpen);
  const toggle = (): void => {
    viewport.hold();
    setOpen(!open);
  };
  return (
    <div class="section">
      <button class="section-title" title={meaningsIn(title)} aria-expanded={open} onClick={toggle}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span class="ellipsis">{title}</span> <span class="section-note">{note}</span>
      </button>
      {open && <div class="section-body">{children}</div>}
    </div>
  );
}

const MESSAGE_ICONS = { info: 'info', warning: 'warning', error: 'error', good: 'pass' };

export function Message({
  level,
  onClose,
  children,
}: {
  level: keyof typeof MESSAGE_ICONS;
  onClose?: () => void;
  children: ComponentChildren;
}): VNode {
  return (
    <div class={`message ${level}`} role={level === 'error' ? 'alert' : undefined}>
      <Icon name={MESSAGE_ICONS[level]} />
      <div class="spacer">{children}</div>
      {onClose && <Action icon="close" label="Dismiss Message" onClick={onClose} />}
    </div>
  );
}

/** Stands in for a body that has not arrived. */
export function Pending({ error }: { error?: string }): VNode {
  return error ? <Message level="error">{error}</Message> : <div class="muted">Loading…</div>;
}

/** Text exactly as it is, in a box that the keyboard can scroll. */
export function Verbatim({ label, children }: { label: string; children: ComponentChildren }): VNode {
  return (
    <pre class="verbatim" role="group" aria-label={label} tabIndex={0}>
      {children}
    </pre>
  );
}

export function Countdown({ until }: { until: number }): VNode {
  const seconds = Math.max(0, Math.ceil((until - useStore().now.value) / 1_000));
  return <span class="figure">{`${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`}</span>;
}
