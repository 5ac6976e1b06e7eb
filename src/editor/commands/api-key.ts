// Asks for a key, checks it with a free request, and asks for a workspace ID if the API wants one.

import * as vscode from 'vscode';
import { type Credentials, headerProblem } from '../../agent/api/address';
import { type ApiFailure, RejectedKey, WorkspaceNeeded } from '../../agent/api/api-failure';
import type { EditorServices } from '../editor-services';
import { type Choice, pick, plain } from './command-context';

const TITLE = 'Set API Key';

const AFTER_REJECTION: Choice<'again' | 'keep'>[] = [
  { value: 'again', label: 'Enter another key' },
  { value: 'keep', label: 'Use it anyway', detail: 'A gateway may refuse the check and still answer prompts.' },
];

export interface EnteredKey {
  credentials: Credentials;
  /** Why the check gave no verdict. */
  doubt?: ApiFailure;
}

/** Undefined when the user gives up. Nothing is stored here, so a key that works is not lost to a slip. */
export async function askForKey(services: EditorServices): Promise<EnteredKey | undefined> {
  let credentials = await enterKey(services);
  while (credentials) {
    const doubt = await check(services, credentials);
    if (doubt instanceof WorkspaceNeeded) credentials = await enterWorkspace(credentials, doubt);
    else if (doubt instanceof RejectedKey) {
      const choice = await pick(TITLE, AFTER_REJECTION, doubt.what);
      if (choice === 'keep') return { credentials };
      credentials = choice && (await enterKey(services));
    } else return { credentials, doubt };
  }
  return undefined;
}

async function enterKey({ keys }: EditorServices): Promise<Credentials | undefined> {
  const baseUrl = keys.address();
  const stored = await keys.forThisWindow().catch(() => undefined);
  const entered = await vscode.window.showInputBox({
    title: TITLE,
    prompt: `An API key for ${baseUrl}. It is kept in the editor's secret storage, and sent nowhere else.`,
    placeHolder: stored && 'Leave empty to check the stored key again',
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) => headerProblem('A key', text),
  });
  if (entered === undefined) return undefined;
  const apiKey = entered.trim() || stored?.apiKey;
  // Without the stored workspace ID, so that this is also the way to another workspace.
  return apiKey ? { apiKey, baseUrl } : undefined;
}

async function enterWorkspace(credentials: Credentials, failure: ApiFailure): Promise<Credentials | undefined> {
  const { workspaceId } = credentials;
  const why = workspaceId ? failure.what : 'This key is not tied to one workspace, so it needs a workspace ID';
  const entered = await vscode.window.showInputBox({
    title: TITLE,
    // A prompt draws Markdown links, which can run commands, and the server wrote part of this one.
    prompt: `${plain(why).replaceAll('](', '] (')}. The Claude Console lists the IDs under Settings, Workspaces.`,
    placeHolder: 'wrkspc_…',
    value: workspaceId,
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? headerProblem('A workspace ID', text) : 'Enter the ID of a workspace.'),
  });
  return entered === undefined ? undefined : { ...credentials, workspaceId: entered.trim() };
}

async function check(services: EditorServices, credentials: Credentials): Promise<ApiFailure | undefined> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Checking the API key' };
  return vscode.window.withProgress(progress, async () => (await services.connect(credentials)).learned);
}
