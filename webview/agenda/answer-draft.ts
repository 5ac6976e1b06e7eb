// What the user has put into a question or a plan so far. It outlives the page, which is destroyed whenever the view is hidden.

import { useState } from 'preact/hooks';
import type { Decision } from '../../src/protocol';
import { useStore } from '../state/hooks';

interface AnswerDraft<Draft> {
  draft: Draft;
  setDraft: (draft: Draft) => void;
  decide: (decision: Decision) => void;
}

/** `asMessage` gives a draft as it goes to the composer, if the question ends without it. */
export function useAnswerDraft<Draft>(
  id: string,
  initial: Draft,
  asMessage: (draft: Draft) => string,
): AnswerDraft<Draft> {
  const store = useStore();
  const { drafts } = store;
  const conversation = store.conversation.value!;
  const saved = drafts.answerIn(conversation);
  const [draft, setDraft] = useState(saved?.id === id ? (saved.draft as Draft) : initial);
  return {
    draft,
    setDraft(next) {
      setDraft(next);
      drafts.setAnswer(conversation, { id, draft: next, message: asMessage(next) });
    },
    decide(decision) {
      drafts.setAnswer(conversation, undefined);
      store.post({ type: 'decide', id, decision });
      store.wantsFocus.value = 'composer';
    },
  };
}
