import { join } from 'node:path';

/** Where Claude Code keeps its settings, transcripts and plugins. */
export function claudeFolder(env: Record<string, string | undefined>, home: string): string {
  return env.CLAUDE_CONFIG_DIR || join(home, '.claude');
}
