import { useState } from 'preact/hooks';
import { useStore } from '../state/hooks';

/** What the user has typed into a question so far. It outlives the page, which is destroyed whenever the view is hidden. */
export function useAnswerDraft<Draft>(id: string, initial: Draft): [Draft, (draft: Draft) => void] {
  const { bridge } = useStore();
  const saved = bridge.saved.answer;
  const [draft, setDraft] = useState(saved?.id === id ? (saved.draft as Draft) : initial);
  return [
    draft,
    (next) => {
      setDraft(next);
      bridge.save({ answer: { id, draft: next } });
    },
  ];
}
