import { fenced } from '../compaction/text/quoting';
import { turnsAsMarkdown } from '../compaction/text/turn-text';
import type { Conversation } from '../conversation/conversation';
import { oneLine } from '../conversation/format';
import { formatRange } from '../conversation/range';

/** Every turn, squashed or not, and then the conclusions. It comes in parts, since the whole can be very large. */
export function* exportMarkdown(conversation: Conversation): Generator<string> {
  yield `# ${oneLine(conversation.title, 120).replace(/[\\`*_[\]<>!&]/g, '\\$&')}\n\n`;
  for (const turn of conversation.turns) yield `${turnsAsMarkdown([turn])}\n\n`;
  for (const conclusion of conversation.conclusions) {
    const { summary, ledger } = conclusion.squash.body;
    yield `## Conclusion of turns ${formatRange(conclusion)}\n\n${fenced(summary)}\n\n${fenced(ledger)}\n\n`;
  }
}
