// The client's shell stays where a `cd` left it, so a relative path in a later command starts from there.

import { describeCall } from '../../activity/describe-call';
import { projectPath } from '../../activity/project-paths';
import type { ToolUseBlock } from '../../conversation/blocks';
import type { Call } from '../../conversation/parts';
import { stringOf } from '../lines/entry';

const MOVE = /(?:^|[;&\n]) ?cd (?:"([^"\n]+)"|([^\s;&|"]+))/g;

export class ShellFolder {
  private readonly known = new Set<string>();
  private lastMove: string | undefined;
  /** The folder that a command's files last showed the shell to be in. */
  private lastSeen: string | undefined;
  private isRecorded = false;

  constructor(private readonly cwd: string) {}

  /**
   * `recorded` is the folder on the call's line. Not every client keeps it up to date, and not every `cd` lasts.
   * Until it is seen to change, the last `cd` is believed only where it leads to a file that was named before.
   */
  describe(block: ToolUseBlock, recorded = this.cwd): Call {
    const { cwd, lastMove } = this;
    this.isRecorded ||= recorded !== cwd;
    if (this.isRecorded) return describeCall(block, cwd, recorded);
    const command = stringOf(block.input.command);
    let call = describeCall(block, cwd);
    let folder = cwd;
    if (command && lastMove && filesOf(call).length > 0 && !this.namesKnownFile(call)) {
      const moved = describeCall(block, cwd, lastMove);
      if (this.namesKnownFile(moved)) [call, folder] = [moved, lastMove];
    }
    if (command && !/\bcd /.test(command)) {
      if (this.namesKnownFile(call)) this.lastSeen = folder;
      // A check names no file, but its folder tells it from others.
      else if (call.check && lastMove && lastMove === this.lastSeen) call = describeCall(block, cwd, lastMove);
    }
    for (const [, quoted, bare] of command?.matchAll(MOVE) ?? [])
      this.lastMove = folder = projectPath(quoted ?? bare!, cwd, folder);
    for (const path of filesOf(call)) this.known.add(path);
    return call;
  }

  private namesKnownFile(call: Call): boolean {
    return filesOf(call).some((path) => this.known.has(path));
  }
}

function filesOf({ reads = [], writes = [] }: Call): string[] {
  return [...reads, ...writes];
}
