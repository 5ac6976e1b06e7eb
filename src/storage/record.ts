// One record as one line of JSON: its frame first and its `body` last, so that the head can be parsed alone.

import { isObject } from '../conversation/format';
import { damage } from './errors';
import type { Line } from './lines';

export type Fields = Record<string, unknown>;

interface Frame {
  /** Which append wrote the line, from 1. */
  seq: number;
  /** Another line of the same append follows. */
  more: boolean;
}

interface Decoded extends Frame {
  record: Fields;
}

export interface Source {
  path: string;
  /** Asked when a body is first touched. */
  bodyProblem?: (head: Fields, body: unknown) => string | undefined;
}

const FRAME = /^\{"seq":([1-9]\d*),("more":true,)?/;
/** Quotes inside a JSON string are escaped, so these bytes can only be a key. */
const BODY_KEY = Buffer.from(',"body":');
const LINE_END = Buffer.from('}\n');
const CLOSING_BRACE = 0x7d;

class StoredBody {
  private value: unknown;

  constructor(
    /** The whole line. Dropped once parsed, so that the chunk that it lies in can be freed. */
    private line: Buffer | undefined,
    private readonly start: number,
    private readonly number: number,
    private readonly source: Source,
  ) {}

  get bytes(): Buffer | undefined {
    return this.line?.subarray(this.start, -1);
  }

  read(head: Fields): unknown {
    const { bytes } = this;
    if (!bytes) return this.value;
    const value = parse(bytes.toString());
    if (value === undefined) throw damage(this.source.path, this.number, 'its body is not valid JSON');
    checkBody(head, value, this.number, this.source);
    this.line = undefined;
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
export function decode(line: Line, source: Source): Decoded | undefined {
  return (line.terminated ? decodeHead(line, source) : undefined) ?? decodeWhole(line, source);
}

/** The quick way, for a line that is laid out as `encode` left it. */
function decodeHead({ bytes, number }: Line, source: Source): Decoded | undefined {
  if (bytes[bytes.length - 1] !== CLOSING_BRACE) return undefined;
  // Where the key belongs to an inner object, the head does not parse, and the line is read whole.
  const split = bytes.indexOf(BODY_KEY);
  const head = bytes.toString('utf8', 0, split < 0 ? bytes.length - 1 : split);
  const frame = FRAME.exec(head);
  const record = frame && (parse(`{${head.slice(frame[0].length)}}`) as Fields | undefined);
  if (!record) return undefined;
  if (split < 0) checkBody(record, record.body, number, source);
  else {
    Object.defineProperty(record, STORED, { value: new StoredBody(bytes, split + BODY_KEY.length, number, source) });
    Object.defineProperty(record, 'body', LAZY_BODY);
  }
  return { seq: Number(frame[1]), more: frame[2] !== undefined, record };
}

function decodeWhole({ bytes, number }: Line, source: Source): Decoded | undefined {
  const fields = parse(bytes.toString());
  if (fields === undefined) return undefined;
  if (!isObject(fields)) throw damage(source.path, number, 'it is not a JSON object');
  const { seq, more, ...record } = fields;
  if (!Number.isInteger(seq) || (seq as number) < 1) throw damage(source.path, number, '"seq" is missing or wrong');
  checkBody(record, record.body, number, source);
  return { seq: seq as number, more: more === true, record };
}

function checkBody(head: Fields, body: unknown, line: number, source: Source): void {
  const problem = source.bodyProblem?.(head, body);
  if (problem) throw damage(source.path, line, problem);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
