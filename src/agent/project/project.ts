// Where rules, skills and MCP servers are looked for.

import { relative, sep } from 'node:path';
import { messageOf } from '../../conversation/format';
import { isWithin } from '../tools/places';

export interface Project {
  /** The agent works in the first. Empty in an untrusted workspace, whose files are not read. */
  folders: string[];
  home: string;
  /** With no credentials of ours in it. */
  env: NodeJS.ProcessEnv;
  /** The API keys in use. */
  keys: string[];
  /** Hears of a file that cannot be used, in a sentence for the user. */
  onProblem(text: string): void;
}

/** The way down from a folder to a path, or undefined when the path is not under it. */
export function pathUnder(folder: string, path: string): string | undefined {
  return isWithin(folder, path) ? relative(folder, path).replaceAll(sep, '/') : undefined;
}

/** A path as the agent's tools take it. */
export function shownPath({ folders: [first], home }: Project, path: string): string {
  const inHome = pathUnder(home, path);
  return (first && pathUnder(first, path)) ?? (inHome ? `~/${inHome}` : path);
}

/** A file that cannot be used must not stop the agent, so the user is told and the work goes on without it. */
export function unlessFaulty<Value>(project: Project, path: string, work: Promise<Value>): Promise<Value | undefined> {
  return work.catch((error: unknown) => {
    project.onProblem(`${shownPath(project, path)} is not used: ${messageOf(error).replace(/\.?$/, '.')}`);
    return undefined;
  });
}
