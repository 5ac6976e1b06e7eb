// The API key in the editor's secret storage, kept with the one address that it may be sent to.
// Remote windows share that storage, but not the base URL setting.

import type { SecretStorage } from 'vscode';
import { addressOf, type Credentials, DEFAULT_BASE_URL } from '../agent/api/address';
import { ApiFailure } from '../agent/api/api-failure';

const CREDENTIALS = 'credentials';
/** Where 0.1.0 kept a key, with no address. */
const BARE_KEY = 'apiKey';

export interface KeyWindow {
  secrets: Pick<SecretStorage, 'get' | 'store' | 'delete'>;
  isRemote: boolean;
  /** The setting as this window sees it. */
  baseUrl(): string | undefined;
}

export class KeyStore {
  /** For redacting, which cannot wait for the secret storage. */
  knownKey: string | undefined;

  constructor(private readonly window: KeyWindow) {}

  /** Where this window's requests go. */
  address(): string {
    return addressOf(this.window.baseUrl()?.trim() || DEFAULT_BASE_URL);
  }

  /** Whether a key is stored, for whichever address. */
  async has(): Promise<boolean> {
    // Gives a bare key its address now, before the setting can change. A failure is told with the first request.
    await this.forThisWindow().catch(() => undefined);
    return this.knownKey !== undefined;
  }

  /** Undefined without a key. Throws if the key is for another address. */
  async forThisWindow(): Promise<Credentials | undefined> {
    const stored = await this.read();
    this.knownKey = stored?.apiKey;
    if (!stored) return undefined;
    const baseUrl = this.address();
    if (stored.baseUrl === baseUrl) return { ...stored, baseUrl };
    // A remote window with no base URL cannot see whether the local settings name a gateway.
    const mayBeGateways = this.window.isRemote && baseUrl === DEFAULT_BASE_URL && !stored.apiKey.startsWith('sk-ant-');
    if (stored.baseUrl || mayBeGateways) throw this.mismatch(stored.baseUrl, baseUrl);
    const credentials = { apiKey: stored.apiKey, baseUrl };
    await this.set(credentials);
    return credentials;
  }

  async set(credentials: Credentials): Promise<void> {
    await this.window.secrets.store(CREDENTIALS, JSON.stringify(credentials));
    await this.window.secrets.delete(BARE_KEY);
  }

  async remove(): Promise<void> {
    await this.window.secrets.delete(BARE_KEY);
    await this.window.secrets.delete(CREDENTIALS);
  }

  private async read(): Promise<(Partial<Credentials> & { apiKey: string }) | undefined> {
    // In this order, so that a key is not missed while `set` moves it.
    const apiKey = await this.window.secrets.get(BARE_KEY);
    const json = await this.window.secrets.get(CREDENTIALS);
    if (json) return JSON.parse(json) as Credentials;
    return apiKey ? { apiKey } : undefined;
  }

  private mismatch(own: string | undefined, here: string): ApiFailure {
    const settings = this.window.isRemote ? "this window's Remote settings" : 'Settings';
    const change =
      own === DEFAULT_BASE_URL ? 'Clear squashline.baseUrl' : `Set squashline.baseUrl to ${own ?? 'its gateway'}`;
    return new ApiFailure(
      'key',
      `The stored key ${own ? `was set for ${own}` : 'seems to be for a gateway'}, so it is not sent to ${here}`,
      `${change} in ${settings}, or set a key for this address.`,
    );
  }
}
