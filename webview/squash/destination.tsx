import './destination.css';
import type { ComponentChildren, VNode } from 'preact';
import type { ClientView } from '../../src/views';

/** Where Apply sends a change of a transcript whose client has the plugin. */
export function Destination({ client: { refusal }, caveat }: { client: ClientView; caveat?: string }): VNode {
  if (refusal) return <div class="muted small">This goes to a copy. {refusal}</div>;
  return <Connected>Apply changes the running conversation. {caveat}</Connected>;
}

export function Connected({ children }: { children: ComponentChildren }): VNode {
  return <div class="connected muted small">{children}</div>;
}
