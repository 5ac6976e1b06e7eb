import type { FileChange, FileSnapshot } from '../../conversation/parts';
import type { ToolOutput } from '../../recording';
import type { Need } from '../permissions/rules';
import type { Folders, Place } from './places';
import type { Shell } from './shell/shell-choice';
import type { TextFiles } from './files/text-files';

/** What every tool works with. */
export interface Workspace extends Folders {
  files: TextFiles;
  shell: Shell;
  ripgrep: string | undefined;
  home: string;
  /** The environment of child processes, with no credentials in it. */
  env(): NodeJS.ProcessEnv;
  secrets(): string[];
}

/** A call that has been checked and has done nothing yet. */
export interface PreparedCall {
  tool: string;
  access: 'read' | 'edit' | 'command';
  /** The command, or the path. */
  subject: string;
  /** The file or folder that it works on. */
  place?: Place;
  /** Why it needs the user's word whatever the mode and rules, in a sentence. */
  concern?: string;
  /** What a command line needs allowed. Empty when it only reads, and absent when no rule can cover it. */
  needs?: Need[];
  edit?: FileSnapshot;
  change?: FileChange;
  /** The command goes on after its call. */
  background?: boolean;
  /** Shortens the text of its output, once secrets are hidden. The whole is kept for recall. */
  condense?(text: string): string;
  run(signal: AbortSignal, onOutput: (text: string) => void): Promise<ToolOutput>;
}
