import { homedir } from 'node:os';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import { formatTokens, plural } from '../../conversation/format';
import { continueHere } from '../../host/actions';
import { showReplay } from '../../host/replaying';
import { resume } from '../../host/resume';
import type { Services } from '../../open/services';
import { claudeFolder } from '../../transcripts/finding/client-folder';
import { listTranscripts, withLatestTitles } from '../../transcripts/finding/transcript-listing';
import { startClaudeCode } from '../claude-code-start';
import { age, type Choice, type Commands, pick, plain } from './command-context';

type Listed = Awaited<ReturnType<typeof listTranscripts>>;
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

  resumeInClaudeCode: ({ host, tab }) =>
    resume(host, claudeFolder(process.env, homedir()), (copy) => {
      tab.dispose();
      return startClaudeCode(copy);
    }),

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
    const paths = files.map(({ path }) => path);
    await vscode.window.withProgress(options, (progress, token) => {
      const stop = new AbortController();
      token.onCancellationRequested(() => stop.abort());
      const onFile = (): void => progress.report({ increment: 100 / paths.length });
      return showReplay(host, paths, { signal: stop.signal, onFile });
    });
    await view.reveal();
  },
};

/** This workspace's are shown at once; the others, and names that were given in mid-file, when they have been read. */
export async function pickTranscript(services: Services): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Choice<string>>();
  Object.assign(picker, {
    title: 'Open Transcript',
    placeholder: 'Search Claude Code conversations',
    matchOnDetail: true,
    keepScrollPosition: true,
    busy: true,
  });
  const picked = new Promise<string | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]?.value));
    picker.onDidHide(() => resolve(undefined));
  });
  const reading = new AbortController();
  const list = (here: Listed, others: Listed): void => {
    const items = [...group('This workspace', here), ...group('Other projects', others), BROWSE];
    const labels = (choices: readonly Choice<string>[]): string => choices.map(({ label }) => label).join('\n');
    if (reading.signal.aborted || labels(items) === labels(picker.items)) return;
    const active = picker.activeItems[0]?.value;
    picker.items = items;
    if (active) picker.activeItems = items.filter(({ value }) => value === active);
  };
  picker.show();
  try {
    const here = await workspaceTranscripts(services);
    list(here, []);
    const others = await workspaceTranscripts(services, 'others');
    list(here, others);
    picker.busy = false;
    const { signal } = reading;
    void withLatestTitles(here, signal).then(async (renamed) => {
      list(renamed, others);
      list(renamed, await withLatestTitles(others, signal));
    });
    const path = await picked;
    if (path !== BROWSE.value) return path;
  } finally {
    reading.abort();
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
    // On a line of its own, where no title can push it out of sight.
    detail: plain(
      [age(updatedAt), contextTokens && formatTokens(contextTokens), cwd && basename(cwd)].filter(Boolean).join(' · '),
    ),
    value: path,
  }));
  return choices.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator, value: '' }, ...choices] : [];
}
