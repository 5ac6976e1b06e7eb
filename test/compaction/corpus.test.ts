import { describe, expect, it } from 'vitest';
import { conclusionText } from '../../src/compaction/conclusion-text';
import { textOf } from '../../src/conversation/blocks';
import { squashableRange } from '../../src/conversation/range';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles } from '../support/corpus';
import { draftOfRange } from '../support/rewrites';

const files = [...corpusFiles('claude-code-edge'), ...corpusFiles()];

describe.skipIf(files.length === 0)('recorded conversations', () => {
  it('keep every prompt and file in a conclusion of the whole context, and the digest invents no name', async () => {
    for (const file of files) {
      const { conversation } = await Transcript.open(file);
      const range = squashableRange(conversation);
      if (!range) continue;
      const draft = draftOfRange(conversation, range, 1_000_000);
      const squash = draft.squash({ summary: draft.digest, author: 'digest' });
      const text = conclusionText(conversation, squash);
      const prompts = conversation
        .turnsIn(range)
        .flatMap(({ kind, event }) => (kind === 'prompt' ? textOf(event.body.content) : []))
        .filter((words) => words.length <= 8_000);
      expect(
        [...prompts, ...squash.files].filter((each) => !text.includes(each)),
        file,
      ).toEqual([]);
      // A recorded summary that the digest quotes may have made a name up.
      if (conversation.conclusions.length === 0) expect(draft.loss(draft.digest).invented, file).toEqual([]);
    }
  }, 120_000);
});
