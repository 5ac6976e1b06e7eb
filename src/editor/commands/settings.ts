import * as vscode from 'vscode';
import { coldSendDollars } from '../../cache/forecast';
import { formatDollars, formatTokens } from '../../conversation/format';
import type { Effort } from '../../conversation/parts';
import { offerRetry } from '../../host/send';
import type { OpenConversation } from '../../open/open-conversation';
import type { AdvisorMode } from '../../strategy/advice';
import { FULL_SHARE } from '../../strategy/overflow';
import type { ApprovalMode } from '../../views';
import { askForKey } from './api-key';
import { type Choice, type CommandContext, type Commands, pick, plain } from './command-context';

const APPROVAL_MODES: Choice<ApprovalMode>[] = [
  { value: 'ask', label: 'Ask', detail: 'Asks before each edit and command.' },
  {
    value: 'acceptEdits',
    label: 'Accept edits',
    detail: 'Edits files in the workspace without asking. Commands still ask.',
  },
  { value: 'plan', label: 'Plan', detail: 'Reads and searches only.' },
];

const ADVISOR_MODES: Choice<AdvisorMode>[] = [
  { value: 'suggest', label: 'Suggest', detail: 'You see suggestions, and the agent may squash its own latest turns.' },
  {
    value: 'automatic',
    label: 'Automatic',
    detail: 'Work is squashed once the next piece has begun, and in a pause if you keep the cache warm.',
  },
  { value: 'manual', label: 'Manual', detail: 'No suggestions, and every squash by the agent waits for your review.' },
];

const KEEP_WARM: Choice<boolean>[] = [
  {
    value: true,
    label: 'Keep the cache warm in pauses',
    detail: 'Only while that should cost less than writing it again: at most an hour and $1 a pause.',
  },
  {
    value: false,
    label: 'Spend nothing while I am away',
    detail: 'After a pause of five minutes, the next request writes the whole cache again.',
  },
];

export const settingCommands: Commands = {
  async setApiKey({ host, services }) {
    const entered = await askForKey(services);
    if (!entered) return;
    await services.keys.set(entered.credentials);
    const { doubt } = entered;
    const outcome = doubt ? `The key is set, but could not be checked. ${doubt.what}.` : 'The key is set.';
    if (doubt) host.tell(outcome);
    else host.notify(null);
    offerRetry(host, outcome);
    if (services.isConfigured('keepCacheWarm')) return;
    await services.configure(
      'keepCacheWarm',
      (await pick('Prompt Cache', KEEP_WARM, 'You can change this later, in the sidebar')) ?? false,
    );
  },

  removeApiKey: ({ services }) => services.keys.remove(),

  async chooseModel(context) {
    const open = liveConversation(context);
    const current = open?.conversation.model ?? context.services.settings().model;
    const choices = context.services.catalog.list().map(({ id, name, window, prices }) => ({
      value: id,
      label: plain(name),
      description: `${formatTokens(window)} · ${prices ? `$${prices.input} in, $${prices.output} out per million` : 'price unknown'}`,
      detail: id === current ? 'In use' : open && rewriteCost(open, id),
    }));
    const model = await pick('Model', choices);
    if (!model) return;
    open?.append({ type: 'settings', at: open.now(), model });
    await context.services.configure('model', model);
  },

  async chooseEffort(context) {
    const open = liveConversation(context);
    const { model, effort: current } = open?.conversation ?? context.services.settings();
    const { name, efforts } = context.services.catalog.info(model);
    if (efforts.length === 0) throw new Error(`${name} has no effort levels. Choose another model to set one.`);
    const choices = efforts.map((value) => ({
      value,
      label: value,
      detail: value === current ? 'In use' : open && rewriteCost(open, model),
    }));
    const effort = await pick<Effort>('Effort', choices);
    if (!effort) return;
    open?.append({ type: 'settings', at: open.now(), effort });
    await context.services.configure('effort', effort);
  },

  async chooseApprovalMode({ services, host }) {
    const approvals = host.shown?.approvals;
    const mode = await pick('Approvals', marked(APPROVAL_MODES, approvals?.mode ?? services.settings().approvalMode));
    if (mode && approvals) approvals.chooseMode(mode);
    else if (mode) services.setApprovalMode(mode);
  },

  async chooseAdvisorMode({ services }) {
    const mode = await pick('Advisor', marked(ADVISOR_MODES, services.settings().advisorMode));
    if (mode) await services.configure('advisor.mode', mode);
  },

  async chooseKeepWarm({ services }) {
    const isOn = await pick('Keep-Warm', marked(KEEP_WARM, services.settings().keepWarm));
    if (isOn !== undefined) await services.configure('keepCacheWarm', isOn);
  },

  async allowedCommands({ services }) {
    const { prefixes } = services.settings();
    if (prefixes.length === 0) throw new Error('No command is always allowed in this workspace.');
    const kept = await vscode.window.showQuickPick(
      prefixes.map((prefix) => ({ label: plain(prefix), prefix, picked: true })),
      { title: 'Commands Allowed in This Workspace', placeHolder: 'Untick one to revoke it', canPickMany: true },
    );
    if (kept) services.setApprovals({ prefixes: kept.map(({ prefix }) => prefix) });
  },
};

function liveConversation({ host }: CommandContext): OpenConversation | undefined {
  return host.shown?.isLive ? host.shown : undefined;
}

function rewriteCost(open: OpenConversation, model: string): string {
  if (open.conversation.contextTokens > open.catalog.info(model).window * FULL_SHARE)
    return 'The context does not fit: turns would be squashed to make room.';
  const cost = `${formatTokens(open.conversation.contextTokens)} tokens, ${formatDollars(coldSendDollars(open.cache, model))}`;
  return open.cache.isWarm(open.now()) ? `Writes the cache again: ${cost}` : `The cache is cold anyway: ${cost}`;
}

function marked<Value>(choices: Choice<Value>[], current: Value): Choice<Value>[] {
  return choices.map((choice) => (choice.value === current ? { ...choice, description: 'in use' } : choice));
}
