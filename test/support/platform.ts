/** Windows has no file modes, signals, process groups, named pipes on disk or `/bin/sh`, so tests of those are skipped there. */
export const isWindows = process.platform === 'win32';
