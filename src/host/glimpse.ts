import { isRewrite } from '../conversation/events';
import { newTurn, type Turn } from '../conversation/turn';
import { statFile } from '../storage/lines';
import { readLogEnd } from '../storage/log-end';
import { isLog } from '../storage/log-file';

/** A shorter file opens whole before anyone could read a row. */
const LONG_FILE_BYTES = 2 ** 23;

/** What to show while a long file opens: for a log, the turns after its last rewrite, which are sure to be in the context. */
export async function glimpseOf(path: string): Promise<Turn[] | undefined> {
  const size = (await statFile(path).catch(() => undefined))?.size ?? 0;
  if (size < LONG_FILE_BYTES) return undefined;
  const events = (await isLog(path)) ? await readLogEnd(path, size).catch(() => []) : [];
  const turns = new Map<number, Turn>();
  for (const event of events.slice(events.findLastIndex((event) => isRewrite(event) || event.type === 'rewind') + 1)) {
    if (event.type === 'prompt' || event.type === 'reply') turns.set(event.turn, newTurn(event));
    const turn = event.type === 'toolResult' && turns.get(event.turn);
    if (!turn || turn.kind !== 'reply') continue;
    turn.results.push(event);
    turn.tokens += event.tokens;
  }
  return [...turns.values()];
}
