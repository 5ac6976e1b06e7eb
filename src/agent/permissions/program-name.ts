import { win32 } from 'node:path';

/** `python` for `C:\bin\Python3.12.exe`. It serves to be wary of a program, never to trust one. */
export function programName(word: string): string {
  return win32
    .basename(word)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat)$/, '')
    .replace(/(?<=[a-z])[\d.]+$/, '');
}
