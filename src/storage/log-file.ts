// A conversation's log on disk. docs/log-format.md describes the file.

import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Conversation } from '../conversation/conversation';
import { FORMAT_VERSION, type LogEvent } from '../conversation/events';
import type { Turn } from '../conversation/turn';
import { admit, admitAlone } from './admission';
import { placeProblem } from '../conversation/place-problem';
import { damage, explain, StorageError } from './errors';
import { Lease } from './lease';
import { migrated } from './migration';
import { statFile } from './lines';
import { RecordFile } from './record-file';
import { subagentPath } from './subagent-logs';
import { bodyProblem, headProblem } from './validation';
import type { Log, LogListener } from '../conversation/log';

const OPENING_BYTES = 8_192;
const POLL_MS = 1_000;

class LogFile implements Log {
  private readonly lease: Lease;

  constructor(
    private readonly file: RecordFile,
    readonly conversation: Conversation,
  ) {
    this.lease = new Lease(file.path);
  }

  get path(): string {
    return this.file.path;
  }

  get isHeldElsewhere(): boolean {
    return this.lease.isHeldElsewhere;
  }

  append(...events: LogEvent[]): void {
    admit(this.conversation, events);
    this.lease.requireFree();
    this.file.append(events);
    for (const event of events) this.conversation.apply(event);
  }

  hold(): () => void {
    this.lease.requireFree();
    this.file.requireUnchanged();
    return this.lease.hold();
  }

  subagentOf(turn: number, callId: string): (() => Promise<Log>) | undefined {
    const path = subagentPath(this.path, this.conversation, turn, callId);
    return existsSync(path) ? () => openLog(path) : undefined;
  }

  /** Another window's work is read once that window has come to rest. */
  follow(listener: LogListener): () => void {
    let wasHeld = this.isHeldElsewhere;
    let isStopped = false;
    const timer = setInterval(() => {
      const isHeld = this.isHeldElsewhere;
      if (isHeld && !wasHeld) listener.held?.();
      if (isHeld || !(wasHeld || this.file.hasGrownElsewhere)) return void (wasHeld = isHeld);
      clearInterval(timer);
      openLog(this.path).then(
        (log) => isStopped || listener.replaced(log),
        (error: unknown) => isStopped || listener.failed(error),
      );
    }, POLL_MS).unref();
    return () => {
      isStopped = true;
      clearInterval(timer);
    };
  }
}

/** Refuses to overwrite. */
export function createLog(path: string, events: readonly LogEvent[]): Log {
  const conversation = Conversation.from(events.slice(0, 1));
  const rest = events.slice(1);
  admitAlone(conversation.start);
  admit(conversation, rest);
  for (const event of rest) conversation.apply(event);
  return new LogFile(RecordFile.create(path, events), conversation);
}

/** Changes nothing. Any number of windows may open a log; one that falls behind is refused when it appends. */
export async function openLog(path: string): Promise<Log> {
  await checkVersion(path);
  let conversation: Conversation | undefined;
  const kindOf = (n: number): Turn['kind'] | undefined => conversation?.turn(n)?.kind;
  const file = await RecordFile.read({ path, bodyProblem }, (record, line) => {
    const event = migrated(record) as LogEvent;
    const problem = headProblem(event) ?? (conversation && placeProblem(event, conversation.turns.length, kindOf));
    if (problem) throw damage(path, line, problem);
    if (conversation) conversation.apply(event);
    else if (event.type === 'start') conversation = new Conversation(event);
    else throw damage(path, line, 'it is not a start event');
  });
  if (!conversation) throw damage(path, 1, 'its start event is cut off');
  return new LogFile(file, conversation);
}

export async function readLog(path: string): Promise<Conversation> {
  return (await openLog(path)).conversation;
}

/** True for a log of any version, sound or damaged, so that opening it can say what is wrong. */
export async function isLog(path: string): Promise<boolean> {
  return (await versionOf(path).catch(() => undefined)) !== undefined;
}

async function checkVersion(path: string): Promise<void> {
  const version = await versionOf(path).catch((error: unknown) => Promise.reject(explain(error, 'read', path)));
  if (version === undefined) {
    throw new StorageError(`${path} is not a Squashline log: line 1 is not a start event. Choose another file.`);
  }
  if (version > FORMAT_VERSION) {
    throw new StorageError(
      `${path} has log format ${version}, and this release reads formats up to ${FORMAT_VERSION}. Update Squashline to open it.`,
    );
  }
}

/** Looks only for what every version keeps: a first line whose head has `type: "start"` and a `version`. */
async function versionOf(path: string): Promise<number | undefined> {
  await statFile(path);
  const file = await open(path);
  const { buffer, bytesRead } = await file.read(Buffer.alloc(OPENING_BYTES)).finally(() => file.close());
  const [line = ''] = buffer.toString('utf8', 0, bytesRead).trimStart().split('\n', 1);
  const version = /^\{.*?"version":\s*([1-9]\d*)/s.exec(line)?.[1];
  return version && /"type":\s*"start"/.test(line) ? Number(version) : undefined;
}
