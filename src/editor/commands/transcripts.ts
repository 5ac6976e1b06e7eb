import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatTokens, plural } from '../../conversation/format';
import { continueHere, currentTranscript } from '../../host/actions';
import type { Services } from '../../open/services';
import { type Recording, replay } from '../../replay/replay';
import { OWN_SETTINGS } from '../../replay/report';
import { Pace } from '../../storage/pace';
import { claudeFolder, listTranscripts } from '../../transcripts/finding/transcript-listing';
import { Transcript } from '../../transcripts/transcript';
import { writeSquashed } from '../../transcripts/copy/writer';
import { age, type Choice, type Commands, pick, plain } from './command-context';

type Listed = Awaited<ReturnType<typeof listTranscripts>>;
const OUR_POLICIES = ['as-recorded', OWN_SETTINGS, 'squashline-plugin', 'squashline', 'never'];
const IN_USE_MS = 30 * 60_000;
const AT_ONCE_MS = 60_000;
const BROWSE: Choice<string> = { label: '$(folder-opened) Browse…', alwaysShow: true, value: '' };

export function workspaceTranscripts(services: Services, scope: 'workspace' | 'others' = 'workspace'): Promise<Listed> {
  const folders = services.workspace ? [services.workspace, ...services.otherFolders()] : [];
  return listTranscripts(claudeFolder(process.env, homedir()), folders, scope);
}

/** The one that was written to in the last minutes. Of two, only the user knows which is meant. */
export async function transcriptInUse(services: Services): Promise<string | undefined> {
  const recent = (await workspaceTranscripts(services)).filter(({ updatedAt }) => Date.now() - updatedAt < IN_USE_MS);
  const [newest, second] = recent;
  return second && newest!.updatedAt - second.updatedAt < AT_ONCE_MS ? undefined : newest?.path;
}

export const transcriptCommands: Commands = {
  async openTranscript({ host, services, view }, argument) {
    const path = argument instanceof vscode.Uri ? argument.fsPath : await pickTranscript(services);
    if (path) await Promise.all([host.openFile(path), view.reveal()]);
  },

  async resumeInClaudeCode({ host, services, tab }) {
    const transcript = currentTranscript(host);
    if (!services.settings().trusted)
      throw new Error('This starts Claude Code in a terminal. Trust the workspace first.');
    const { path, sessionId, cwd } = await writeSquashed(transcript);
    const terminal = vscode.window.createTerminal({ name: 'Claude Code', cwd: existsSync(cwd) ? cwd : undefined });
    terminal.sendText(`claude --resume ${sessionId}`);
    terminal.show();
    tab.dispose();
    await host.openFile(path);
    host.tell(
      'Following the squashed copy. Leave the original in Claude Code: what you type there does not reach this one.',
    );
  },

  continueHere: ({ host }) => continueHere(host),

  async replay({ host, services, view }) {
    const [here, others] = await Promise.all([
      workspaceTranscripts(services),
      workspaceTranscripts(services, 'others'),
    ]);
    const open = host.shown?.conversation.start.source === 'transcript' ? [host.shown] : [];
    const scopes = Object.entries({
      'The open transcript': open,
      'This workspace': here,
      'All projects': [...here, ...others],
    });
    const choices = scopes
      .filter(([, value]) => value.length > 0)
      .map(([label, value]) => ({ label, description: plural(value.length, 'conversation'), value }));
    if (choices.length === 0)
      throw new Error('No Claude Code conversation was found. Open a transcript, then replay it.');
    const files = await pick<{ path: string }[]>('Replay Claude Code Conversations', choices);
    if (!files) return;

    const options = {
      location: vscode.ProgressLocation.Notification,
      title: 'Replaying conversations',
      cancellable: true,
    };
    const report = await vscode.window.withProgress(options, async (progress, token) => {
      async function* conversations(): AsyncGenerator<Recording> {
        for (const { path } of files!) {
          if (token.isCancellationRequested) return;
          progress.report({ increment: 100 / files!.length });
          // The report counts the conversations that it is about.
          const transcript = await Transcript.open(path).catch(() => undefined);
          if (transcript) yield transcript;
        }
      }
      const pace = new Pace();
      const pause = async (): Promise<void> => {
        if (pace.isDue) await pace.rest();
        if (token.isCancellationRequested) throw new vscode.CancellationError();
      };
      const how = { catalog: services.catalog, policies: OUR_POLICIES, settings: services.settings(), pause };
      const whole = await replay(conversations(), how).catch((error: unknown) => {
        if (!token.isCancellationRequested) throw error;
      });
      return token.isCancellationRequested ? undefined : whole;
    });
    // A part of the conversations would pass for all of them.
    if (!report) return host.tell('The replay was cancelled, so there are no figures.');
    host.update({ replay: report });
    await view.reveal();
  },
};

/** This workspace's are shown at once; the others join when they have been read. */
export async function pickTranscript(services: Services): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Choice<string>>();
  Object.assign(picker, {
    title: 'Open Transcript',
    placeholder: 'Search Claude Code conversations',
    matchOnDescription: true,
    keepScrollPosition: true,
    busy: true,
  });
  const picked = new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.value));
    picker.onDidHide(() => resolve(undefined));
  });
  picker.show();
  try {
    const here = group('This workspace', await workspaceTranscripts(services));
    picker.items = [...here, BROWSE];
    picker.items = [...here, ...group('Other projects', await workspaceTranscripts(services, 'others')), BROWSE];
    picker.busy = false;
    const path = await picked;
    if (path !== BROWSE.value) return path;
  } finally {
    picker.dispose();
  }
  const uris = await vscode.window.showOpenDialog({
    title: 'Open Transcript',
    filters: { Transcripts: ['jsonl'], 'All files': ['*'] },
  });
  return uris?.[0]?.fsPath;
}

function group(label: string, transcripts: Listed): Choice<string>[] {
  const choices = transcripts.map(({ path, title, updatedAt, contextTokens, cwd }) => ({
    label: plain(title),
    description: plain(
      [age(updatedAt), contextTokens && formatTokens(contextTokens), cwd && basename(cwd)].filter(Boolean).join(' · '),
    ),
    value: path,
  }));
  return choices.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator, value: '' }, ...choices] : [];
}
