import { formatTokens, oneLine } from '../conversation/format';

const TEXT_WIDTH = 76;

/** Control characters from a model, a tool or a transcript must not drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

export function print(json: boolean | undefined, value: unknown, lines: () => string[]): void {
  console.log(json ? JSON.stringify(value) : printable(lines().join('\n')));
}

export function railLine(glyph: string, number: string, text: string, tokens: number, isMeasured: boolean): string {
  const size = `${isMeasured ? '' : '~'}${formatTokens(tokens)}`;
  return `${glyph} ${number.padStart(7)}  ${oneLine(text, TEXT_WIDTH).padEnd(TEXT_WIDTH)} ${size.padStart(6)}`;
}
