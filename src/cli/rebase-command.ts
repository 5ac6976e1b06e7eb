import { formatTokens, oneLine } from '../conversation/format';
import { inOneGo } from '../conversation/long-work';
import { formatRange } from '../conversation/range';
import { commit } from '../rewrite/commit';
import { Rebase } from '../rewrite/rebase/rebase';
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
  const { prepared, choices, sizes, tokensAfter, shortfall } = inOneGo(opened.previewTarget(target));
  const episodes = opened.rows.map(({ from, to, title, concluded, tokens }, index) => {
    return { from, to, title, concluded, ...choices[index]!, tokens, tokensAfter: sizes[index]! };
  });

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
    ...episodes.map((row, index) => {
      const title = oneLine(`${opened.rows[index]!.continues ? '… ' : ''}${row.title}`, TITLE_WIDTH);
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
