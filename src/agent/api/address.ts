// Where requests go. It loads no SDK, so that a stored key can be matched to its address before any request.

export const DEFAULT_BASE_URL = 'https://api.anthropic.com';

/** A key, with the one address that it may be sent to. */
export interface Credentials {
  apiKey: string;
  baseUrl: string;
  /** Only for a key that is not tied to one workspace. */
  workspaceId?: string;
}

/** One spelling for each address, without the path that the SDK adds. */
export function addressOf(baseUrl: string): string {
  const url = /^\s*https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl) ? new URL(baseUrl) : undefined;
  // Not quoted, since these parts may hold a secret.
  if (url ? url.username || url.password || url.search : /[@?]/.test(baseUrl))
    throw new Error('The base URL cannot hold a user name, a password or a query. Correct it, then retry.');
  if (!url) throw new Error(`The base URL "${baseUrl}" is not an http or https address. Correct it, then retry.`);
  return url.origin + url.pathname.replace(/(\/v1(\/messages)?)?\/*$/, '');
}

/** Why this text cannot travel in a header, if it cannot. */
export function headerProblem(name: string, text: string): string | undefined {
  return /^[!-~]*$/.test(text.trim()) ? undefined : `${name} has no spaces or special characters. Paste it again.`;
}
