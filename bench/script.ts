// An endless run of made-up coding tasks: explore, edit, debug, commit, answer.

import type { SimulatedCall } from '../src/sample/simulation';

interface Step {
  kind: 'prompt' | 'reply';
  text: string;
  calls: SimulatedCall[];
  pauseMinutes: number;
}

const words = (text: string): string[] => text.split(/\s+/);
const NOUNS = words(`account address archive audit balance basket batch booking buffer bundle cache calendar channel
  client column comment config contract coupon cursor customer deadline device digest document draft driver entry event
  export field filter folder grant group header image index invoice issue job label ledger limit locale manifest member
  message metric order owner packet page parcel payment period policy price profile query queue quota receipt record
  refund region report request route rule schema segment session shard signal slot stream tenant ticket token upload`);
const VERBS = words(`apply build check close collect compare decode fetch find flush format group load merge normalize
  open parse publish read refresh remove render resolve retry save schedule select send sort split update validate`);
const FAULTS = ['is dropped', 'comes back twice', 'is stale', 'times out', 'is off by one', 'loses its order'];

export class Script {
  private state: number;
  private readonly paths: string[];

  constructor(seed: number) {
    this.state = seed >>> 0;
    this.paths = this.times(600, () => `src/${this.pick(NOUNS)}/${this.pick(VERBS)}-${this.pick(NOUNS)}.ts`);
  }

  *steps(count: number): Generator<Step> {
    for (let left = count; left > 0;) {
      const task = this.task().slice(0, left);
      left -= task.length;
      yield* task;
    }
  }

  private task(): Step[] {
    const files = this.times(this.between(2, 4), () => this.pick(this.paths));
    const reply = (...calls: SimulatedCall[]): Step => {
      const text = this.between(0, 2) === 0 ? this.sentence() : '';
      return { kind: 'reply', text, calls, pauseMinutes: 0 };
    };
    const edit = (): Step => reply(this.edit(this.pick(files)));
    const look = (): SimulatedCall => (this.between(0, 3) === 0 ? this.grep() : this.read(this.pick(this.paths)));
    const subject = `Fix ${this.name()}`;
    const committed = `[main ${this.between(2 ** 24, 2 ** 28 - 1).toString(16)}] ${subject}\n ${files.length} files changed`;
    return [
      {
        kind: 'prompt',
        text: `${this.sentence()} Please fix it in ${files[0]}.`,
        calls: [],
        pauseMinutes: this.pick([0, 0, 1, 2, 9, 70]),
      },
      ...this.times(this.between(4, 16), () => reply(...this.times(this.between(1, 3), look))),
      reply(...files.map((path) => this.read(path))),
      ...this.times(this.between(1, 4), edit),
      ...this.times(this.between(0, 3), () => [reply(this.test(1)), reply(look()), edit()]).flat(),
      reply(this.test(0)),
      reply({ name: 'bash', input: { command: `git commit -am "${subject}"` }, output: committed }),
      { ...reply(), text: `Fixed.\n\n${this.lines(3, 8, () => `- ${this.sentence()}`)}` },
    ];
  }

  private read(path: string): SimulatedCall {
    const length = this.between(0, 9) === 0 ? this.between(260, 500) : this.between(20, 195);
    return { name: 'read', input: { path }, output: this.lines(length, length, (n) => `${n + 1}\t${this.code()}`) };
  }

  private grep(): SimulatedCall {
    const output = this.lines(4, 70, () => `${this.pick(this.paths)}:${this.between(1, 400)}:${this.code()}`);
    return { name: 'grep', input: { pattern: this.name() }, output };
  }

  private edit(path: string): SimulatedCall {
    const [removed, added] = [this.between(1, 8), this.between(1, 30)];
    const code = (count: number): string => this.lines(count, count, () => this.code());
    const input = { path, old_string: code(removed), new_string: code(added) };
    return { name: 'edit', input, output: `Edited ${path}.`, changes: [{ path, added, removed }] };
  }

  private test(failed: number): SimulatedCall {
    const passed = this.between(20, 140);
    const list = this.lines(passed, passed, () => ` ✓ ${this.name()} > ${this.pick(VERBS)}s ${this.between(1, 90)}ms`);
    const failure = ` FAIL ${this.pick(this.paths)}\nAssertionError: ${this.sentence()}\n`;
    const verdict = failed ? `${failure} Tests  ${failed} failed | ${passed} passed` : ` Tests  ${passed} passed`;
    return { name: 'bash', input: { command: 'npm test' }, output: `${list}\n\n${verdict}`, isError: failed > 0 };
  }

  private code(): string {
    const [name, noun] = [this.name(), this.pick(NOUNS)];
    switch (this.between(0, 7)) {
      case 0:
        return `export async function ${name}(${noun}: ${capital(noun)}): Promise<void> {`;
      case 1:
        return `  if (${noun}.${this.pick(NOUNS)} > ${this.between(0, 9_999)}) throw new Error("Bad ${noun}\\n");`;
      case 2:
        return `  // ${this.sentence()}`;
      case 3:
        return `  return ${noun}s.map((each) => ${name}(each, '${this.pick(NOUNS)}'));`;
      case 4:
        return '}';
      default:
        return `  const ${noun} = await ${name}(${this.pick(NOUNS)}.id, { ${this.pick(NOUNS)}: true });`;
    }
  }

  private sentence(): string {
    const when = `when \`${this.name()}\` has to ${this.pick(VERBS)} a ${this.pick(NOUNS)}`;
    return `The ${this.pick(NOUNS)} ${this.pick(FAULTS)} ${when}.`;
  }

  private name(): string {
    return this.pick(VERBS) + this.times(this.between(1, 2), () => capital(this.pick(NOUNS))).join('');
  }

  private lines(least: number, most: number, line: (index: number) => string): string {
    return this.times(this.between(least, most), line).join('\n');
  }

  private times<T>(count: number, make: (index: number) => T): T[] {
    return Array.from({ length: count }, (_, index) => make(index));
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.between(0, choices.length - 1)]!;
  }

  private between(low: number, high: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return low + Math.floor((this.state / 2 ** 32) * (high - low + 1));
  }
}

function capital(word: string): string {
  return word[0]!.toUpperCase() + word.slice(1);
}
