import { diffLines } from 'diff';
import { FILES } from './sample-project';
import type { SimulatedCall } from './simulation';

/** The sample's tool calls, on files in memory, so that a read shows the edits before it. */
export class Workspace {
  private readonly files = new Map(Object.entries(FILES));

  read(path: string): SimulatedCall {
    const output = this.linesOf(path).map((line, index) => `${index + 1}\t${line}`);
    return { name: 'read', input: { path }, output: output.join('\n') };
  }

  glob(): SimulatedCall {
    return { name: 'glob', input: { pattern: '**/*' }, output: [...this.files.keys()].sort().join('\n') };
  }

  grep(pattern: string): SimulatedCall {
    const wanted = new RegExp(pattern);
    const output = [...this.files.keys()].flatMap((path) =>
      this.linesOf(path).flatMap((line, index) => (wanted.test(line) ? `${path}:${index + 1}:${line}` : [])),
    );
    return { name: 'grep', input: { pattern }, output: output.join('\n') };
  }

  edit(path: string, oldText: string, newText: string): SimulatedCall {
    const before = this.files.get(path);
    if (!before?.includes(oldText)) throw new Error(`The sample edits text that ${path} does not hold.`);
    const input = { path, old_string: oldText, new_string: newText };
    return { name: 'edit', input, output: `Edited ${path}.`, ...this.save(path, before.replace(oldText, newText)) };
  }

  write(path: string, content: string): SimulatedCall {
    return { name: 'write', input: { path, content }, output: `Created ${path}.`, ...this.save(path, content) };
  }

  bash(command: string, output: string, isError = false): SimulatedCall {
    return { name: 'bash', input: { command }, output, isError };
  }

  private save(path: string, text: string): Pick<SimulatedCall, 'changes'> {
    const parts = diffLines(this.files.get(path) ?? '', text);
    const total = (side: 'added' | 'removed'): number =>
      parts.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0);
    this.files.set(path, text);
    return { changes: [{ path, added: total('added'), removed: total('removed') }] };
  }

  private linesOf(path: string): string[] {
    return this.files.get(path)!.split('\n');
  }
}
