const ABSOLUTE = /^(?:[/~]|[A-Za-z]:\/)/;
const DRIVE = /^[A-Z]:/;
/** As Git Bash, WSL and Cygwin write a drive, and as Windows does in a long path. */
const OTHER_DRIVE_SPELLING = /^\/(?:mnt\/|cygdrive\/|\/\?\/)?([a-z]):?(?:\/|$)/i;

export function isAbsolute(path: string): boolean {
  return ABSOLUTE.test(path);
}

/** One spelling for a file: forward slashes, and relative to `cwd` when inside it. `folder` is where a shell has moved to. */
export function projectPath(path: string, cwd: string, folder = cwd): string {
  const root = normalize(cwd);
  const isWindows = DRIVE.test(root);
  const spell = (each: string): string => {
    const slashed = each.replaceAll('\\', '/');
    return isWindows ? slashed.replace(OTHER_DRIVE_SPELLING, '$1:/') : slashed;
  };
  const given = spell(path);
  const base = isAbsolute(spell(folder)) ? spell(folder) : `${cwd}/${folder}`;
  const whole = normalize(isAbsolute(given) || !root ? given : `${base}/${given}`);
  const prefix = root.endsWith('/') ? root : `${root}/`;
  const start = `${whole}/`.slice(0, prefix.length);
  const isInside = isWindows ? start.toLowerCase() === prefix.toLowerCase() : start === prefix;
  if (whole === root) return '.';
  return root && isInside ? whole.slice(prefix.length) || '.' : whole;
}

/** Windows spells a drive `C:` to Claude Code and `c:` to the editor. */
export function isSameFolder(a: string, b: string | undefined): boolean {
  return !!a && !!b && projectPath(a, b) === '.';
}

function normalize(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === '..' && parts.length > 0 && parts.at(-1) !== '..') parts.pop();
    else if (part !== '' && part !== '.') parts.push(part);
  }
  const joined = parts.join('/').replace(/^[a-z]:/, (drive) => drive.toUpperCase());
  return /^[\\/]/.test(path) ? `/${joined}` : joined;
}

/** A file that is written to say what will be done. */
export function isPlanFile(path: string): boolean {
  return (
    /\.(?:md|txt)$/i.test(path) && /(?:^|[/_.-])(?:plans?|specs?|design|handoff|roadmap|prd|rfc)[/_.-]/i.test(path)
  );
}

/** A throwaway file outside the project. */
export function isScratch(path: string): boolean {
  return isAbsolute(path) && /\/(?:tmp|temp|var\/folders|\.claude)\//i.test(path);
}
