/** A list as the sidebar last heard of it, so that only its changed end is posted. */
export class PostedList<T> {
  private readonly posted: string[] = [];

  /** The entries from the first that differs, or undefined if none does. With `settled`, changes are sought from the end. */
  changeTo(list: readonly T[], settled = false): { start: number; entries: T[] } | undefined {
    const { posted } = this;
    const isSame = (index: number): boolean => posted[index] === JSON.stringify(list[index]);
    const shared = Math.min(posted.length, list.length);
    let start = settled ? shared : 0;
    if (settled) while (start > 0 && !isSame(start - 1)) start--;
    else while (start < shared && isSame(start)) start++;
    if (start === posted.length && start === list.length) return undefined;
    const entries = structuredClone(list.slice(start));
    posted.length = start;
    for (const entry of entries) posted.push(JSON.stringify(entry));
    return { start, entries };
  }
}
