// A tool call's input as it streams. With eager streaming the API checks none of it, so it may not be JSON at all.

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '', f: '' };

export class CallInput {
  json = '';
  /** The top-level strings that have come whole. */
  private readonly fields = new Map<string, string>();
  private depth = 0;
  private name = '';
  private isValue = false;
  /** The string that is being read, and the unfinished escape at its end. */
  private text: string | undefined;
  private escape = '';

  /** Gives what this piece adds to the top-level strings, unescaped, with a line break after each. */
  add(piece: string): string {
    this.json += piece;
    let readable = '';
    for (const character of piece) {
      if (this.text === undefined) this.readStructure(character);
      else readable += this.readString(this.text, character);
    }
    return readable;
  }

  /** Undefined unless the whole is an object that the API will take back. */
  parse(): Record<string, unknown> | undefined {
    try {
      const input: unknown = JSON.parse(this.json, refuseHalfPairs);
      return input instanceof Object && !Array.isArray(input) ? (input as Record<string, unknown>) : undefined;
    } catch {
      return undefined;
    }
  }

  /** What a call that cannot run is stored with, so that it still says what it was about. */
  remains(): Record<string, string> {
    return Object.fromEntries(this.fields);
  }

  private readStructure(character: string): void {
    if (character === '"') this.text = '';
    else if ('{['.includes(character)) this.depth++;
    else if ('}]'.includes(character)) this.depth--;
    else if (':,'.includes(character)) this.isValue = character === ':';
  }

  private readString(text: string, character: string): string {
    const isShown = this.isValue && this.depth === 1;
    if (character === '"' && !this.escape) {
      if (isShown) this.fields.set(this.name, text.toWellFormed());
      else this.name = text.toWellFormed();
      this.text = undefined;
      return isShown ? '\n' : '';
    }
    const decoded = this.escape || character === '\\' ? this.readEscape(character) : character;
    this.text = text + decoded;
    return isShown ? decoded : '';
  }

  private readEscape(character: string): string {
    const escape = (this.escape += character);
    const isCode = escape[1] === 'u';
    if (escape.length < (isCode ? 6 : 2)) return '';
    this.escape = '';
    return isCode ? String.fromCharCode(Number.parseInt(escape.slice(2), 16)) : (ESCAPES[character] ?? character);
  }
}

/** One stored half of a surrogate pair would have every later request refused. */
function refuseHalfPairs(key: string, value: unknown): unknown {
  if (key.isWellFormed() && (typeof value !== 'string' || value.isWellFormed())) return value;
  throw new SyntaxError('Half a surrogate pair');
}
