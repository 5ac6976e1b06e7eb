// A real model's use of compact_scope, through our own loop and tools.

import { startEvent } from '../src/agent/start';
import { servicesFor } from '../src/cli/run';
import { Conversation } from '../src/conversation/conversation';
import { messageOf } from '../src/conversation/format';
import { memoryLog } from '../src/conversation/log';
import { OpenConversation } from '../src/open/open-conversation';
import type { Check } from './smoke-checks';
import { inTrial, judgeTrial, type Outcome, TASK } from './smoke-task';

export const AGENT_LIMIT = 0.5;

export function checkAgent(baseUrl: string, model: string): Promise<Outcome> {
  return inTrial(async (trial) => {
    const usual = servicesFor({ 'base-url': baseUrl }, trial.project);
    const services = { ...usual, settings: () => ({ ...usual.settings(), model, spendLimit: AGENT_LIMIT }) };
    const start = startEvent({ at: Date.now(), cwd: trial.project, model, rules: '' });
    const open = new OpenConversation(memoryLog(new Conversation(start)), services);
    // The job needs no approval, and refusing to go on is what makes the limit hold.
    open.signals.on('changed', () => open.question?.answer({ allow: false }));
    const failures: Check[] = [];
    await open
      .run({ text: TASK, images: [] })
      .catch((error: unknown) => failures.push({ name: 'The agent runs', passed: false, remark: messageOf(error) }))
      .finally(() => open.close());
    return { checks: [...failures, ...judgeTrial(open.conversation, trial)], dollars: open.cache.spent().dollars };
  });
}
