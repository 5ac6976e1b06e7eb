/** A read's output with each pointer replaced by the lines that it names, as a careful reader would. */
export function expandPointers(text: string, readIn: (turn: number) => string) {
  const pointer = /^\[Lines (\d+)–(\d+) are exactly as the read in turn (\d+) gave (?:them|lines (\d+)).*$/gm;
  return text.replace(pointer, (_, first, last, turn, there = first) => {
    const lines = readIn(Number(turn)).split('\n');
    return Array.from({ length: last - first + 1 }, (_, n) =>
      lines.find((line) => line.startsWith(`${Number(there) + n}\t`))!.replace(/^\d+/, `${Number(first) + n}`),
    ).join('\n');
  });
}
