// Links the lines of a new transcript. Lines that stay together keep their own links, because the order in which the
// client sends them, and so its cached prefix, comes from those links.

import { type Entry, stringOf } from '../lines/entry';

export type Line = Entry & { uuid: string };

export class Chain {
  readonly lines: Line[] = [];
  private end: string | null = null;
  private run = new Map<string, Line>();
  private readonly positions: Map<string, number>;

  /** `parents` holds the link of every line of the original, kept or not, in file order. */
  constructor(private readonly parents: ReadonlyMap<string, string | null>) {
    this.positions = new Map([...parents.keys()].map((uuid, index) => [uuid, index]));
  }

  get isEmpty(): boolean {
    return this.lines.length === 0 && this.run.size === 0;
  }

  /** Lines of the original that follow on from those kept since the last cut. */
  keep(lines: readonly Line[]): void {
    for (const line of lines) this.run.set(line.uuid, line);
  }

  /** Ends a run of kept lines. `next` is the parent link of the line that followed it in the original. */
  cut(next?: string): void {
    const found = new Map<string, string | null | undefined>();
    let previous = this.end;
    // Lines are kept a turn at a time, but those of two replies in flight at once lie between one another.
    const positionOf = ({ uuid }: Line): number => this.positions.get(uuid)!;
    for (const line of [...this.run.values()].sort((a, b) => positionOf(a) - positionOf(b))) {
      const link = line.parentUuid === null ? null : this.nearestKept(stringOf(line.parentUuid), found);
      this.lines.push({ ...line, parentUuid: link === undefined ? previous : (link ?? this.end) });
      previous = line.uuid;
    }
    this.end = this.nearestKept(next, found) ?? previous;
    this.run = new Map();
  }

  /** Lines that follow a cut, one after another. */
  add(...lines: Line[]): void {
    for (const line of lines) {
      this.lines.push({ ...line, parentUuid: this.end });
      this.end = line.uuid;
    }
  }

  /** Null if the walk reaches the root, and undefined if it meets a parent that the original lacks. */
  private nearestKept(
    from: string | undefined,
    found: Map<string, string | null | undefined>,
  ): string | null | undefined {
    const passed = new Set<string>();
    let uuid: string | null | undefined = from;
    while (uuid && !this.run.has(uuid) && !found.has(uuid) && !passed.has(uuid)) {
      passed.add(uuid);
      uuid = this.parents.get(uuid);
    }
    const kept = uuid && !this.run.has(uuid) ? found.get(uuid) : uuid;
    for (const each of passed) found.set(each, kept);
    return kept;
  }
}
