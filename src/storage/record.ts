// One record as one line of JSON: its frame first and its `body` last, so that the head can be parsed alone.

import { damage } from './errors';
import type { Line } from './lines';
import { isObject } from './shape';

export type Fields = Record<string, unknown>;

export interface Frame {
  /** Which append wrote the line, from 1. */
  seq: number;
  /** Another line of the same append follows. */
  more: boolean;
}

export interface Source {
  path: string;
  /** Asked when a body is first touched. */
  bodyProblem?: (head: Fields, body: unknown) => string | undefined;
}

/** Quotes inside a JSON string are escaped, so these bytes can only be a key. */
const BODY_KEY = Buffer.from(',"body":');
const LINE_END = Buffer.from('}\n');
const CLOSING_BRACE = 0x7d;

class StoredBody {
  private value: unknown;

  constructor(
    /** Dropped once parsed, so that the chunk that it lies in can be freed. */
    public bytes: Buffer | undefined,
    private readonly line: number,
    private readonly source: Source,
  ) {}

  read(head: Fields): unknown {
    if (!this.bytes) return this.value;
    const value = parse(this.bytes.toString());
    const problem = value === undefined ? 'its body is not valid JSON' : this.source.bodyProblem?.(head, value);
    if (problem) throw damage(this.source.path, this.line, problem);
    this.bytes = undefined;
    return (this.value = value);
  }
}

const STORED = Symbol('stored body');
type Lazy = Fields & { [STORED]?: StoredBody };

/** Enumerable, so that spreading and serialising see it. One getter for all keeps the records' shapes shared. */
const LAZY_BODY = {
  enumerable: true,
  get(this: Lazy): unknown {
    return this[STORED]!.read(this);
  },
};

/** The body's JSON, if it came from a file and has not been touched. */
export function unparsedBody(record: object): Buffer | undefined {
  return (record as Lazy)[STORED]?.bytes;
}

export function encode(record: object, { seq, more }: Frame): Buffer {
  const head: Fields = { seq, more: more || undefined };
  for (const key of Object.keys(record)) if (key !== 'body') head[key] = (record as Fields)[key];
  const stored = unparsedBody(record);
  if (stored) return Buffer.concat([Buffer.from(JSON.stringify(head).slice(0, -1)), BODY_KEY, stored, LINE_END]);
  return Buffer.from(`${JSON.stringify({ ...head, body: (record as Fields).body })}\n`);
}

/** Gives undefined for a line that is not JSON. An unterminated line is parsed whole, as it may be torn anywhere. */
export function decode(line: Line, source: Source): (Frame & { record: Fields }) | undefined {
  const { bytes, number, terminated } = line;
  const split = terminated && bytes[bytes.length - 1] === CLOSING_BRACE ? bytes.indexOf(BODY_KEY) : -1;
  const before = split < 0 ? undefined : parse(`${bytes.toString('utf8', 0, split)}}`);
  // A program that sorts keys puts the body ahead of the frame. Such a line is parsed whole.
  const head = isObject(before) && 'seq' in before ? before : undefined;
  const fields = head ?? parse(bytes.toString());
  if (fields === undefined) return undefined;
  if (!isObject(fields)) throw damage(source.path, number, 'it is not a JSON object');

  const { seq, more, ...record } = fields;
  if (!Number.isInteger(seq) || (seq as number) < 1) throw damage(source.path, number, '"seq" is missing or wrong');
  if (head) {
    const value = new StoredBody(bytes.subarray(split + BODY_KEY.length, -1), number, source);
    Object.defineProperty(record, STORED, { value });
    Object.defineProperty(record, 'body', LAZY_BODY);
  } else {
    const problem = source.bodyProblem?.(record, record.body);
    if (problem) throw damage(source.path, number, problem);
  }
  return { seq: seq as number, more: more === true, record };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
