// What the host does to the context before each of the agent's requests.

import { noteEvent } from '../agent/scope';
import { formatTokens } from '../conversation/format';
import { hintFor } from '../strategy/advisor';
import { nextOverflowSquash } from '../strategy/overflow';
import type { Suggestion } from '../strategy/types';
import type { OpenConversation } from './open-conversation';
import { applyQueuedIfCold } from './rewrites';
import { squashUnattended } from './summaries';

/** Space that the summarizer's own request needs beyond the context. */
const SUMMARIZER_ROOM = 16_000;

export class Housekeeping {
  /** One boundary gets one hint. */
  hinted: Suggestion | undefined;

  constructor(private readonly open: OpenConversation) {}

  async beforeRequest(signal: AbortSignal): Promise<void> {
    applyQueuedIfCold(this.open);
    const settings = this.open.services.settings();
    const { advisorMode } = settings;
    const suggestion =
      advisorMode === 'manual' ? undefined : this.open.advisor.suggest(this.open.now(), settings).suggestion;
    if (suggestion && advisorMode === 'automatic')
      await squashUnattended(this.open, suggestion, { signal, useModel: true });
    else if (suggestion?.action === 'squash') this.hint(suggestion);
    await this.makeRoom(signal, false);
  }

  /** Squashes until the context fits. Every round shrinks it or is the last, so this cannot loop. */
  async makeRoom(signal: AbortSignal, refused: boolean): Promise<boolean> {
    const { open } = this;
    const { conversation, advisor, window } = open;
    let madeRoom = false;
    for (;;) {
      const range = nextOverflowSquash(conversation, advisor, window, refused && !madeRoom);
      if (!range) return madeRoom;
      const useModel = !refused && conversation.contextTokens + SUMMARIZER_ROOM < window;
      if (!(await squashUnattended(open, range, { signal, useModel }))) break;
      madeRoom = true;
    }
    if (conversation.contextTokens < window || signal.aborted) return madeRoom;
    const sizes = `${formatTokens(conversation.contextTokens)} tokens, the window is ${formatTokens(window)}`;
    throw new Error(
      `The context holds ${sizes}, and squashing frees too little. Unpin something, or use /handoff or /clear.`,
    );
  }

  private hint(suggestion: Suggestion): void {
    const { open } = this;
    const isRepeat = suggestion.trigger === this.hinted?.trigger && suggestion.from === this.hinted.from;
    // A note on a turn that was already sent would change its bytes.
    if (isRepeat || open.conversation.isMeasured) return;
    this.hinted = suggestion;
    open.append(noteEvent(open, hintFor(suggestion)));
  }
}
