// Claude Code resumes only a transcript that lies in the project folder of the folder that it is started in.

import { realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative } from 'node:path';
import { belongsTo, projectName, startFolder } from './projects';

interface ResumePlace {
  /** Where the client is to be started. */
  cwd: string;
  /** Where the copy is to be written. */
  folder: string;
}

/** The folder that the conversation began in if that is on this machine, or else `workspace`. */
export async function resumePlace(
  { path, cwd: recorded }: { path: string; cwd: string },
  claudeFolder: string,
  workspace: string | undefined,
): Promise<ResumePlace> {
  const began = startFolder(path, recorded);
  const cwd = (await isFolder(began)) ? began : workspace;
  if (!cwd) throw new Error(`This conversation began in ${began}, which is not here. Open the folder to resume it in.`);
  const projects = join(claudeFolder, 'projects');
  const real = await realpath(cwd);
  const name = projectName(real);
  if (name) return { cwd, folder: join(projects, name) };
  if (relative(projects, dirname(dirname(path))) === '' && belongsTo(path, real)) return { cwd, folder: dirname(path) };
  throw new Error(
    `The path ${cwd} is too long to tell where Claude Code keeps its conversations. Move the transcript to that folder under ${projects}, and open it there.`,
  );
}

async function isFolder(path: string): Promise<boolean> {
  return isAbsolute(path) && (await stat(path).catch(() => undefined))?.isDirectory() === true;
}
