// Finds the body of a private key, also when only its start or its end is there, and when
// its lines are numbered, quoted or part of a diff.

/** From the first character up to the one after the last. */
export type Span = [start: number, end: number];

/** The most lines that a key is expected to have. */
export const KEY_LINES = 300;
/** Room between two lines of a key, for headers or for a path and a line number. */
const LONGEST_GAP = 300;
const PARTS = /-{4,5} ?(BEGIN|END) ([A-Z0-9 ]{1,40})-{4,5}|[A-Za-z0-9+/]{32,}={0,2}/g;
/** A long name or path in the code that handles keys. */
const LIKE_NAME = /^(?=.*[a-z]{4})[A-Za-z/]{1,59}$/;
/** The last line of a key can be short, and a checksum can follow it. */
const SHORT_LINE = /(?!\d+\b)[A-Za-z0-9+/=]{4,}(?=[^\w\n]*(?:\n|$))/g;
/** "-----BEGIN" in base64, as Kubernetes holds a key. */
const ENCODED = /LS0tLS1CRUdJTi[A-Za-z0-9+/]+={0,2}/g;

export function privateKeySpans(text: string): Span[] {
  const spans: Span[] = [];
  for (const { 0: encoded, index } of text.matchAll(ENCODED)) {
    if (Buffer.from(encoded.slice(0, 64), 'base64').includes('PRIVATE KEY'))
      spans.push([index, index + encoded.length]);
  }
  if (!text.includes('PRIVATE KEY')) return spans;

  let lines: Span[] = [];
  let isKey = false;
  let position = 0;
  const close = (): void => {
    if (isKey) for (const line of lines) spans.push(line);
    lines = [];
    isKey = false;
  };
  for (const { 0: part, 1: edge, 2: label, index } of text.matchAll(PARTS)) {
    if (!edge && LIKE_NAME.test(part)) continue;
    if (index - position > LONGEST_GAP) close();
    const isPrivate = label?.includes('PRIVATE KEY') ?? false;
    if (!edge) lines.push([index, index + part.length]);
    if (edge === 'END' && isPrivate && lines.length > 0) {
      isKey = true;
      for (const short of text.slice(position, index).matchAll(SHORT_LINE))
        lines.push([position + short.index, position + short.index + short[0].length]);
    }
    if (edge) close();
    if (edge === 'BEGIN') isKey = isPrivate;
    position = index + part.length;
  }
  close();
  return spans;
}

/** Whether a line, seen alone, could belong to a key. */
export function mayBeKeyLine(line: string): boolean {
  return /[A-Za-z0-9+/]{32}|PRIVATE KEY|^\W*[A-Za-z0-9+/=]{4,}(\\[nr])*[^\w=]*$/.test(line.slice(0, LONGEST_GAP));
}
