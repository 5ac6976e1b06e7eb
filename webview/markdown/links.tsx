import type { ComponentChild, ComponentChildren, VNode } from 'preact';
import type { ToHost } from '../../src/protocol';
import { useStore } from '../state/hooks';

const PLACE = /^((?:[A-Za-z]:)?[\p{L}\p{N}_.@~+/\\[\]-]+\.[A-Za-z]\w{0,9})(?:(?::|#L)(\d+)(?:[:–-]L?\d+)?)?$/u;
const LONGEST_PLACE = 300;

type Opening = Extract<ToHost, { type: 'openFile' | 'openLink' }>;

function placeOf(text: string): Extract<Opening, { type: 'openFile' }> | undefined {
  // Two leading slashes name another machine.
  const match = text.length <= LONGEST_PLACE && !/^[/\\]{2}/.test(text) ? PLACE.exec(text) : null;
  return match ? { type: 'openFile', path: match[1]!, ...(match[2] && { line: Number(match[2]) }) } : undefined;
}

/** Only web addresses and files open. Any other scheme, `command:` above all, is no link. */
export function openingOf(href: string): Opening | undefined {
  return /^https?:\/\//i.test(href) ? { type: 'openLink', url: href } : placeOf(href);
}

/** A word is a file when it has a line or a folder, since `user.name` looks like one too. */
export function fileOpening(word: string): Opening | undefined {
  const place = placeOf(word);
  return place && (place.line !== undefined || /[/\\]/.test(place.path)) ? place : undefined;
}

/** It has no `href`, so nothing but the host can follow it. */
export function OpenLink({ opening, children }: { opening: Opening; children: ComponentChildren }): VNode {
  const store = useStore();
  return (
    <span
      class="link"
      role="link"
      tabIndex={0}
      title={opening.type === 'openLink' ? opening.url : `Open ${opening.path}`}
      onClick={() => store.post(opening)}
      onKeyDown={(event) => event.key === 'Enter' && store.post(opening)}
    >
      {children}
    </span>
  );
}

/** Plain text with each `path:line` made a link. */
export function withFileLinks(text: string): ComponentChild[] {
  const parts: ComponentChild[] = [];
  let done = 0;
  for (const { 0: word, index } of text.matchAll(/[^\s(),;"'`<>]+/g)) {
    const place = word.slice(0, LONGEST_PLACE).match(/^.+?\.\w+:\d+(?:[:–-]\d+)?/)?.[0];
    const opening = place && fileOpening(place);
    if (!opening) continue;
    parts.push(text.slice(done, index), <OpenLink opening={opening}>{place}</OpenLink>);
    done = index + place.length;
  }
  return [...parts, text.slice(done)];
}
