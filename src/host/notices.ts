// The one notice that each open conversation has, and the window's own while none is on screen.

import { ApiFailure } from '../agent/api/api-failure';
import { awaitsReply } from '../agent/loop';
import { messageOf } from '../conversation/format';
import { ClientRefusal } from '../open/live/plugin-link';
import type { OpenConversation } from '../open/open-conversation';
import { MissingKey } from '../open/services';
import { codeOf, StorageError } from '../storage/errors';
import type { Command, Notice } from '../views';

const SET_KEY = { label: 'Set API Key', command: 'setApiKey' } as const;
const TO_COPY = { label: 'Apply to a Copy', command: 'applyToCopy' } as const;
const START_ANEW = { label: 'New Conversation', command: 'newConversation' } as const;

interface Posted {
  notice: Notice;
  /** How often the context had been rewritten when it was posted. */
  rewrites: number | undefined;
}

export class Notices {
  private readonly posted = new WeakMap<object, Posted>();

  set(about: OpenConversation | undefined, notice: Notice | null): void {
    if (notice) this.posted.set(about ?? this, { notice, rewrites: about?.conversation.rewrites });
    else this.posted.delete(about ?? this);
  }

  /** A notice speaks of the context as it was, so it ends when that is rewritten, unless it offers a way on. */
  of(about: OpenConversation | undefined): Notice | null {
    const { notice, rewrites } = this.posted.get(about ?? this) ?? {};
    if (!notice) return null;
    const offers = (wanted: Command): boolean => notice.actions.some(({ command }) => command === wanted);
    if (offers('retry') && about) return !about.isRunning && awaitsReply(about.conversation) ? notice : null;
    return rewrites === about?.conversation.rewrites || offers('leaveSubagent') || offers('goBack') ? notice : null;
  }
}

export function noticeOfError(error: unknown, actions: Notice['actions']): Notice {
  if (error instanceof StorageError && codeOf(error.cause) === 'ENOENT') actions = [START_ANEW];
  if (error instanceof ClientRefusal) actions = [TO_COPY];
  const needsKey = error instanceof MissingKey || (error instanceof ApiFailure && error.kind === 'key');
  return { level: 'error', text: messageOf(error), actions: needsKey ? [SET_KEY] : actions };
}
