// Where a path really leads, and whether going there needs the user's word.

import { readlink, realpath } from 'node:fs/promises';
import nodePath, { type PlatformPath } from 'node:path';

export interface Place {
  /** As it was named, which is how the editor knows it. */
  absolute: string;
  /** With every link followed. */
  real: string;
  /** With forward slashes: relative to the workspace when inside it, else absolute. */
  path: string;
  outside: boolean;
  secret: boolean;
  /** Git or the editor runs what is written here. */
  guarded: boolean;
}

const SECRET_PATHS = [
  /(^|\/)\.(ssh|aws|azure|gnupg|kube|secrets)(\/|$)/,
  /(^|\/)\.(envrc|npmrc|pypirc|netrc|pgpass|htpasswd|git-credentials|vault-token|dev\.vars|my\.cnf)$/,
  /(^|\/)\.env([._-][^/]*)?$/,
  /(^|\/)id_(rsa|dsa|ecdsa|ed25519)[^/.]*$/,
  /(^|\/)(\.?credentials|secrets?|client_secret[^/]*|service[-_]?account[^/]*)\.(json|ya?ml|toml|ini)$/,
  /(^|\/)(credentials|kubeconfig|\.docker\/config\.json|\.git\/config)$/,
  /\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)$/,
];
/** Templates, and the public certificates that every Python environment has. */
const NOT_SECRET = /(^|\/)(\.env[^/]*[._-](example|sample|template|dist)|cacert\.pem)$/;
const GUARDED = /(^|\/)(\.git|\.vscode)(\/|$)|\.code-workspace$/;
const MAX_LINKS = 40;

export function holdsSecrets(path: string): boolean {
  const name = plainName(path);
  return SECRET_PATHS.some((pattern) => pattern.test(name)) && !NOT_SECRET.test(name);
}

/** `from` is the folder that a relative path starts in. */
export async function locate(cwd: string, path: string, from = cwd): Promise<Place> {
  const absolute = nodePath.resolve(from, path);
  const isOtherHost = absolute.startsWith('\\\\') && nodePath.parse(absolute).root !== nodePath.parse(cwd).root;
  // Merely resolving a Windows share would sign in to its host.
  const real = isOtherHost ? absolute : await followLinks(absolute);
  return classify({ root: cwd, path: absolute }, { root: await followLinks(cwd), path: real });
}

type Rooted = { root: string; path: string };

export function classify(named: Rooted, real: Rooted, paths: PlatformPath = nodePath): Place {
  const show = ({ root, path }: Rooted): string => {
    const relative = paths.relative(root, path);
    const shown = relative.split(paths.sep)[0] === '..' ? path : relative || '.';
    return shown.replaceAll(paths.sep, '/');
  };
  const path = show(real);
  const names = [path, show(named)];
  return {
    absolute: named.path,
    real: real.path,
    path,
    outside: paths.isAbsolute(path),
    secret: names.some(holdsSecrets),
    guarded: names.some((name) => GUARDED.test(plainName(name))),
  };
}

export function concernOf(place: Place, access: 'read' | 'edit'): string | undefined {
  if (place.outside) return `${place.path} is outside the workspace.`;
  if (place.secret) return `${place.path} usually holds secrets.`;
  if (place.guarded && access === 'edit') return `A change to ${place.path} can make git or the editor run code.`;
  return undefined;
}

/** Works for a path that does not exist yet, and for a link to one. */
export async function followLinks(path: string, links = 0): Promise<string> {
  const real = await realpath(path).catch(() => undefined);
  if (real !== undefined || nodePath.dirname(path) === path) return real ?? path;
  if (links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links. Name the file itself.`);
  const folder = await followLinks(nodePath.dirname(path), links);
  const here = nodePath.join(folder, nodePath.basename(path));
  const target = await readlink(here).catch(() => undefined);
  return target === undefined ? here : followLinks(joinUnresolved(folder, target), links + 1);
}

/** Leaves `..` in place: after a link, the system takes it from where the link leads. */
export function joinUnresolved(folder: string, path: string): string {
  return nodePath.isAbsolute(path) ? path : `${folder}${nodePath.sep}${path}`;
}

/** Windows and macOS ignore case, and Windows also ignores trailing dots and spaces and a `:stream`. */
function plainName(path: string): string {
  return path.toLowerCase().replace(/(?<=[^/. ])([. ]+|:[^/]+)(?=\/|$)/g, '');
}
