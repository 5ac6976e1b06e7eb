// Says why the cache's countdown drops when the context is changed.

import type { OpenConversation } from '../open/open-conversation';

const SHORTER =
  'The countdown dropped because only the part before this change is still cached, and that part was cached earlier. The next request starts it again.';
const COLD = 'The cache is cold because nothing before this change is still cached. The next request fills it again.';

const UNNOTICED_MS = 20_000;

/** Once for each time that a conversation is opened. While the agent runs, its next request follows at once. */
export function explainCountdownDrop(open: OpenConversation, tell: (text: string) => void): void {
  const { conversation, cache, signals } = open;
  const read = (): { rewrites: number; expiresAt: number } => {
    const { expiresAt = 0 } = cache.state(open.now());
    return { rewrites: conversation.rewrites, expiresAt };
  };
  let last = read();
  const check = (): void => {
    const before = last;
    last = read();
    const hasDropped = before.expiresAt > Math.max(open.now(), last.expiresAt) + UNNOTICED_MS;
    if (!hasDropped || last.rewrites === before.rewrites || open.isRunning) return;
    signals.off('changed', check);
    tell(last.expiresAt > open.now() ? SHORTER : COLD);
  };
  signals.on('changed', check);
}
