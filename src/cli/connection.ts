// The command line's way to the API: its key, its flags and the environment's proxy.

import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { type Credentials, DEFAULT_BASE_URL } from '../agent/api/address';
import { WorkspaceNeeded } from '../agent/api/api-failure';
import { messageOf } from '../conversation/format';

export interface ConnectionFlags {
  'base-url'?: string;
  'workspace-id'?: string;
}

export function credentialsFrom(flags: ConnectionFlags): Credentials {
  const apiKey = process.env.ANTHROPIC_API_KEY?.trim();
  if (!apiKey) throw new Error('No API key is set. Put one in ANTHROPIC_API_KEY, then run this again.');
  return { apiKey, baseUrl: flags['base-url'] ?? DEFAULT_BASE_URL, workspaceId: flags['workspace-id'] };
}

/** Node's `fetch` ignores HTTPS_PROXY, HTTP_PROXY and NO_PROXY. In the editor, VS Code sees to proxies. */
export function followProxyVariables(): void {
  try {
    // Plain HTTP is forwarded, since many proxies tunnel only to port 443.
    setGlobalDispatcher(new EnvHttpProxyAgent({ proxyTunnel: false }));
  } catch (cause) {
    throw new Error(`HTTPS_PROXY or HTTP_PROXY is not an address such as http://host:8080 (${messageOf(cause)}).`, {
      cause,
    });
  }
}

/** The same error, with a next step that the command line has. */
export function inTermsOfFlags(error: unknown): unknown {
  if (!(error instanceof WorkspaceNeeded)) return error;
  return new Error(`${error.what}. Give it with --workspace-id; the Claude Console lists it under Workspaces.`);
}
