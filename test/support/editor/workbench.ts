// Starts code-server in a clean profile and opens its workbench in headless Chromium.
import { existsSync } from 'node:fs';
import { type Browser, chromium, type Page } from 'playwright-core';
import { findChromium, NO_CHROMIUM } from '../../../scripts/chromium';
import { CodeServer, NO_CODE_SERVER, obtainCodeServer } from '../../../scripts/code-server';
import { Sandbox, writeFiles } from './sandbox';

export const THEMES = {
  dark: { id: 'Dark Modern', label: 'Dark Modern', className: 'vs-dark', webviewKind: 'vscode-dark' },
  light: { id: 'Light Modern', label: 'Light Modern', className: 'vs', webviewKind: 'vscode-light' },
  highContrast: {
    id: 'Default High Contrast',
    label: 'Dark High Contrast',
    className: 'hc-black',
    webviewKind: 'vscode-high-contrast',
  },
  highContrastLight: {
    id: 'Default High Contrast Light',
    label: 'Light High Contrast',
    className: 'hc-light',
    webviewKind: 'vscode-high-contrast-light',
  },
};
export type Theme = keyof typeof THEMES;

const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.tips.enabled': false,
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'security.workspace.trust.startupPrompt': 'never',
  'chat.disableAIFeatures': true,
  'extensions.ignoreRecommendations': true,
  'git.enabled': false,
  'telemetry.telemetryLevel': 'off',
};

export interface WorkbenchOptions {
  /** The extension to install, if any. */
  vsix?: string;
  /** The workspace: by default a new empty folder, and with `null` none. */
  folder?: string | null;
  /** Written into the workspace and the home folder, by relative path. */
  files?: Record<string, string>;
  homeFiles?: Record<string, string>;
  settings?: Record<string, unknown>;
  /** For machine-scoped settings, such as `squashline.baseUrl`. */
  machineSettings?: Record<string, unknown>;
  env?: Record<string, string>;
  theme?: Theme;
  /** With `false`, the workspace opens in Restricted Mode. */
  trusted?: boolean;
  viewport?: { width: number; height: number };
  /** Device pixels per CSS pixel, for sharp screenshots. */
  scale?: number;
}

export class Workbench {
  readonly sandbox = new Sandbox();
  readonly folder: string;
  /** Uncaught errors and error messages from the browser's console, of the workbench and every webview. */
  readonly errors: string[] = [];
  readonly server: CodeServer;
  page!: Page;
  private browser: Browser | undefined;

  constructor(private readonly options: WorkbenchOptions) {
    const command = obtainCodeServer();
    if (!command) throw new Error(NO_CODE_SERVER);
    this.folder = options.folder ?? this.sandbox.workspace;
    this.server = new CodeServer(command, this.sandbox.root, { ...this.sandbox.env, ...options.env });
  }

  /** `query` adds parameters to the address, given the server's host and port. */
  async open(query: (host: string) => Record<string, string> = () => ({})): Promise<void> {
    const { vsix, files, homeFiles, settings, machineSettings = {}, theme = 'dark', trusted = true } = this.options;
    writeFiles(this.folder, files);
    writeFiles(this.sandbox.home, homeFiles);
    this.server.writeSettings('User', { ...QUIET_SETTINGS, 'workbench.colorTheme': THEMES[theme].id, ...settings });
    this.server.writeSettings('Machine', machineSettings);
    if (vsix && !existsSync(vsix)) throw new Error(`${vsix} does not exist. Run: npm run package`);
    if (vsix) await this.server.install(vsix);
    const url = new URL(
      await this.server.start(0, ['--auth', 'none', ...(trusted ? ['--disable-workspace-trust'] : [])]),
    );
    const workspace: Record<string, string> = this.options.folder === null ? { ew: 'true' } : { folder: this.folder };
    url.search = new URLSearchParams({ ...workspace, ...query(url.host) }).toString();
    await this.openBrowser();
    await this.page.goto(url.href);
  }

  async close(): Promise<void> {
    await this.browser?.close();
    await this.server.stop();
    this.sandbox.remove();
  }

  private async openBrowser(): Promise<void> {
    const executablePath = findChromium();
    if (!executablePath) throw new Error(NO_CHROMIUM);
    this.browser = await chromium.launch({
      executablePath,
      env: this.sandbox.env,
      // No name resolves, so nothing leaves loopback.
      args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-gpu', '--disable-quic'],
    });
    const context = await this.browser.newContext({
      viewport: this.options.viewport ?? { width: 1280, height: 900 },
      deviceScaleFactor: this.options.scale,
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    context.setDefaultTimeout(60_000);
    context.on('weberror', (error) => this.errors.push(error.error().stack ?? error.error().message));
    context.on('console', (message) => {
      if (message.type() === 'error') this.errors.push(`${message.text()} (${message.location().url})`);
    });
    this.page = await context.newPage();
  }
}
