import type { Conversation } from '../conversation/conversation';
import { sizeWithPrompt } from '../conversation/kept-prompt';
import { formatTokens, oneLine } from '../conversation/format';
import { inOneGo } from '../conversation/long-work';
import { formatRange, rangeTokens } from '../conversation/range';
import { commit } from '../rewrite/commit';
import type { Choice } from '../rewrite/rebase/choices';
import { type Preview, Rebase } from '../rewrite/rebase/rebase';
import type { Row, TitledRange } from '../rewrite/rebase/rebase-rows';
import { parseTarget } from '../rewrite/rebase/target';
import { Episodes } from '../strategy/episodes/episodes';
import { resumeHint, writeCopy } from './copying';
import { engineOf, openFile } from './opening';
import { print } from './printing';

const TITLE_WIDTH = 64;

interface Options {
  target?: string;
  'dry-run'?: boolean;
  out?: string;
  json?: boolean;
}

export async function rebase(path: string, { json, out, ...options }: Options): Promise<void> {
  const target = options.target === undefined ? undefined : parseTarget(options.target);
  const log = await openFile(path);
  const engine = engineOf(log);
  const tokensBefore = log.conversation.contextTokens;
  const opened = inOneGo(Rebase.open(engine, log.conversation.reader(Episodes).all));
  const preview = inOneGo(opened.previewTarget(target));
  const { prepared, tokensAfter, shortfall } = preview;
  const episodes = listed(log.conversation, opened.rows, preview);

  const writes = prepared && !options['dry-run'];
  if (writes) commit(engine, prepared);
  const copy = writes ? await writeCopy(log, out) : undefined;
  if (shortfall) console.error(`squashline: ${shortfall}`);
  const result = {
    tokensBefore,
    tokensAfter,
    reached: !shortfall,
    path: copy?.path ?? null,
    sessionId: copy?.sessionId,
  };
  print(json, { ...result, episodes }, () => [
    ...episodes.map((row) => {
      const title = oneLine(`${row.continues ? '… ' : ''}${row.title}`, TITLE_WIDTH);
      const after = row.action === 'pick' ? '' : ` → ${row.joins ? 'with the above' : formatTokens(row.tokensAfter)}`;
      const size = `${formatTokens(row.tokens).padStart(5)}${after}${row.concluded ? '' : '  open'}`;
      return `${row.action.padEnd(6)} ${formatRange(row).padStart(9)}  ${title.padEnd(TITLE_WIDTH)} ${size}`;
    }),
    '',
    prepared
      ? `${formatTokens(tokensBefore)} → about ${formatTokens(tokensAfter)} tokens. ${copy ? `Wrote ${copy.path}.` : 'Nothing was written.'}`
      : `The context has ${formatTokens(tokensBefore)} tokens, ${target && !shortfall ? 'within the target' : 'and nothing concluded would shrink'}. Nothing was written.`,
    ...resumeHint(copy ?? {}, out),
  ]);
}

/** A row whose trim ends early is listed as two, so that each action holds for all of its turns. */
function listed(
  conversation: Conversation,
  rows: readonly Row[],
  { choices, sizes, cuts }: Preview,
): (TitledRange & Choice & { continues: boolean; tokens: number; tokensAfter: number })[] {
  return rows.flatMap(({ from, to, title, concluded, continues, tokens }, index) => {
    const { through, ...choice } = choices[index]!;
    const whole = { from, to, title, concluded, continues, ...choice, tokens, tokensAfter: sizes[index]! };
    if (through === undefined) return whole;
    const before = rangeTokens(conversation, { from, to: through });
    const after = sizeWithPrompt(conversation, cuts.find(({ first }) => first === index)!.squash);
    const rest = { from: through + 1, tokens: tokens - before, tokensAfter: whole.tokensAfter - after };
    return [
      { ...whole, to: through, tokens: before, tokensAfter: after },
      { ...whole, ...rest, continues: true, action: 'pick' },
    ];
  });
}
