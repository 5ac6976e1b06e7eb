// The palette has no hovers, so the words in its titles are looked up here.

import { capitalized } from '../../conversation/format';
import { MEANINGS } from '../../conversation/meanings';
import { type Commands, pick } from './command-context';

export const wordCommands: Commands = {
  explainWords: () =>
    pick(
      'Squashline’s Words',
      Object.entries(MEANINGS).map(([term, detail]) => ({ label: capitalized(term), detail, value: term })),
      'Type a word, such as rebase or episode',
    ),
};
