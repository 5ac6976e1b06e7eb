import type { VNode } from 'preact';

/** A model puts names in backticks even in plain text. Nothing else is taken for Markdown, so a label holds no link. */
export function CodeSpans({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}
