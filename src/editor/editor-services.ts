// The host's services, from VS Code's settings, secrets and workspace.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { projectPath } from '../activity/project-paths';
import type { Credentials } from '../agent/api/address';
import type { ApiFailure } from '../agent/api/api-failure';
import type { ModelClient } from '../agent/api/client';
import { ServerPool } from '../agent/mcp/server-pool';
import { findRipgrep } from '../agent/tools/search/ripgrep';
import { Toolbox } from '../agent/tools/toolbox';
import type { Effort } from '../conversation/parts';
import { Catalog, DEFAULT_MODEL, type PriceOverrides } from '../models/catalog';
import { projectOf } from '../open/project-of';
import { DEFAULT_SETTINGS, requireWorkspace, type Services, type Settings, systemClock } from '../open/services';
import type { ApprovalMode } from '../views';
import { editorFiles } from './editor-files';
import { KeyStore } from './key-store';
import { chosenAdvisorMode } from './plugin-upkeep';

const MOST_PROBLEMS = 100;

interface Connection {
  credentials: Credentials;
  client: ModelClient;
  learned: Promise<ApiFailure | undefined>;
}

export class EditorServices implements Services, vscode.Disposable {
  readonly catalog = new Catalog(configuration().get<PriceOverrides>('prices'));
  readonly clock = systemClock;
  readonly files = editorFiles;
  readonly showsProposals = true;
  readonly chosenAdvisorMode = chosenAdvisorMode;
  readonly servers = new ServerPool({
    rules: () => this.settings().prefixes,
    allow: (rule) => this.allowPrefix(rule),
    input: (file, id) => this.extension.secrets.get(inputKey(file, id)),
  });
  readonly keys: KeyStore;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  private readonly listeners: vscode.Disposable;
  private connection: Connection | undefined;
  private current: Settings | undefined;
  private tools: Toolbox | undefined;

  constructor(private readonly extension: vscode.ExtensionContext) {
    this.keys = new KeyStore({
      secrets: extension.secrets,
      isRemote: vscode.env.remoteName !== undefined,
      baseUrl: () => configuration().get<string>('baseUrl'),
    });
    this.listeners = vscode.Disposable.from(
      this.changes,
      extension.secrets.onDidChange(() => this.changed()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.changed()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed()),
      vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('squashline') && this.changed()),
    );
  }

  /** Never kept, since a workspace that has no folder yet can gain one. */
  get workspace(): string | undefined {
    return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  }

  otherFolders(): string[] {
    const others = vscode.workspace.workspaceFolders?.slice(1) ?? [];
    return others.filter(({ uri }) => uri.scheme === 'file').map(({ uri }) => uri.fsPath);
  }

  /** The manifest scopes every setting to the user or the machine, so a repository can set none. */
  settings(): Settings {
    if (this.current) return this.current;
    const settings = configuration();
    const { workspaceState } = this.extension;
    return (this.current = {
      model: settings.get<string>('model') || DEFAULT_MODEL,
      effort: settings.get<Effort>('effort') || undefined,
      advisorMode: settings.get('advisor.mode', DEFAULT_SETTINGS.advisorMode),
      toolCallLimit: settings.get('advisor.toolCalls', DEFAULT_SETTINGS.toolCallLimit),
      keepWarm: settings.get('keepCacheWarm', DEFAULT_SETTINGS.keepWarm),
      spendLimit: settings.get('spendLimit', DEFAULT_SETTINGS.spendLimit),
      approvalMode: workspaceState.get('approvalMode', DEFAULT_SETTINGS.approvalMode),
      prefixes: workspaceState.get('prefixes', DEFAULT_SETTINGS.prefixes),
      trusted: vscode.workspace.isTrusted,
    });
  }

  async configure(name: string, value: unknown): Promise<void> {
    await configuration().update(name, value, vscode.ConfigurationTarget.Global);
  }

  isConfigured(name: string): boolean {
    return configuration().inspect(name)?.globalValue !== undefined;
  }

  /** Approvals are the editor's own record of this workspace, not a file in it. */
  setApprovals(change: { approvalMode: ApprovalMode } | { prefixes: readonly string[] }): void {
    for (const [name, value] of Object.entries(change)) void this.extension.workspaceState.update(name, value);
    this.changed();
  }

  setApprovalMode(approvalMode: ApprovalMode): void {
    this.setApprovals({ approvalMode });
  }

  allowPrefix(prefix: string): void {
    this.setApprovals({ prefixes: [...new Set([...this.settings().prefixes, prefix])] });
  }

  async setServerInput(file: string, id: string, value: string): Promise<void> {
    await this.extension.secrets.store(inputKey(file, id), value);
  }

  hasKey(): Promise<boolean> {
    return this.keys.has();
  }

  async client(): Promise<ModelClient | undefined> {
    const credentials = await this.keys.forThisWindow();
    if (!credentials) return undefined;
    const { connection } = this;
    const isCurrent = connection && isDeepStrictEqual(connection.credentials, credentials);
    const { client, learned } = isCurrent ? connection : await this.connect(credentials);
    await learned;
    return client;
  }

  async connect(credentials: Credentials): Promise<Connection> {
    const { ModelClient } = await import('../agent/api/client');
    const client = new ModelClient({ ...credentials, catalog: this.catalog, now: Date.now });
    return (this.connection = { credentials, client, learned: client.learnModels() });
  }

  toolbox(): Toolbox {
    return (this.tools ??= new Toolbox({
      cwd: requireWorkspace(this),
      otherFolders: () => this.otherFolders(),
      files: this.files,
      shell: configuration().get<string>('shell') || undefined,
      ripgrep: findRipgrep(vscode.env.appRoot),
      env: process.env,
      secrets: () => (this.keys.knownKey ? [this.keys.knownKey] : []),
    }));
  }

  problems(): string {
    const lines = vscode.languages
      .getDiagnostics()
      .flatMap(([uri, diagnostics]) =>
        diagnostics
          .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
          .map(
            ({ range, severity, message }) =>
              `${projectPath(uri.fsPath, this.workspace ?? '')}:${range.start.line + 1}: ${vscode.DiagnosticSeverity[severity]}: ${message}`,
          ),
      );
    const more = lines.length > MOST_PROBLEMS ? [`… and ${lines.length - MOST_PROBLEMS} more`] : [];
    return [...lines.slice(0, MOST_PROBLEMS), ...more].join('\n') || 'There are no errors or warnings.';
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private changed(): void {
    this.current = this.tools = undefined;
    // Listing ends a server whose folder was removed, or whose approval was revoked. The next use reports a failure.
    if (this.servers.isInUse && this.workspace) this.servers.list(projectOf(this)).catch(() => undefined);
    this.changes.fire();
  }
}

function inputKey(file: string, id: string): string {
  return JSON.stringify(['mcp', file, id]);
}

function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration('squashline');
}
