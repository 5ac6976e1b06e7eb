import type { FileChange, FileSnapshot } from '../../conversation/events';
import type { ToolOutput } from '../../recording';
import type { Place } from './places';
import type { Shell } from './shell';
import type { TextFiles } from './text-files';

/** What every tool works with. */
export interface Workspace {
  cwd: string;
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
  /** The words of each command, when the line is known to be those commands and nothing more. */
  commands?: string[][];
  edit?: FileSnapshot;
  change?: FileChange;
  run(signal: AbortSignal, onOutput: (text: string) => void): Promise<ToolOutput>;
}
