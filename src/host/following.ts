// Keeps the conversation on screen in step with what others write to its file.

import { once } from 'node:events';
import { plural } from '../conversation/format';
import type { Log } from '../conversation/log';
import type { OpenConversation } from '../open/open-conversation';
import { reportEndedSquashes } from './ended-squashes';
import type { Host } from './host';

const LINES_NAMED = 5;

/** `before` is the same file as it was last read, whose damaged lines the user has been told of. */
export function followShown(
  host: Host,
  open: OpenConversation,
  before: OpenConversation | undefined,
): (() => void) | undefined {
  const { log } = open;
  let reported = before?.log.skipped?.length ?? 0;
  const reportSkipped = (): void => {
    const { skipped = [] } = log;
    if (skipped.length === reported) return;
    reported = skipped.length;
    const named = skipped.slice(0, LINES_NAMED).map(({ line, reason }) => `line ${line}: ${reason}`);
    open.tell(
      `Skipped ${plural(reported, 'damaged line')} (${named.join('; ')}${reported > LINES_NAMED ? '; …' : ''}).`,
    );
  };
  reportSkipped();
  const reportEnded = reportEndedSquashes(open, before);
  const held = (): void =>
    open.tell('The agent is working on this conversation in another window. It is shown here again once that is done.');
  if (log.isHeldElsewhere) held();
  if (open.plugin)
    open.plugin.onMoved = (path) => void followClient(host, open, path).catch((error) => host.fail(error));
  return log.follow?.({
    held,
    grew() {
      reportSkipped();
      reportEnded();
      open.changed();
    },
    replaced: (next) => void reload(host, open, next).catch((error) => host.fail(error)),
    failed: (error) => open.fail(error),
  });
}

async function followClient(host: Host, left: OpenConversation, transcript: string): Promise<void> {
  if (host.shown !== left) return;
  await host.openFile(transcript);
  host.offerBack(left.log, 'Claude Code has gone on to this conversation, so the timeline has too.');
}

async function reload(host: Host, open: OpenConversation, next: Log): Promise<void> {
  do {
    // A summary that is being paid for is finished first.
    while (open.isBusy) await once(open.signals, 'changed');
    // The user may have gone on to another conversation meanwhile.
    if (next !== open.log) return host.show(async () => (host.shown === open ? next : host.shown?.log));
  } while (!(await host.showAgain()) && host.shown === open);
}
