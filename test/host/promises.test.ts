// Random work, with the stand-in as the judge of every request. See "Promises" in docs/architecture.md.

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { textOf } from '../../src/conversation/blocks';
import { indexFrom } from '../../src/conversation/context';
import type { Conversation } from '../../src/conversation/conversation';
import { messagesOf } from '../../src/conversation/messages';
import { snapRange } from '../../src/conversation/range';
import type { ReplyTurn } from '../../src/conversation/turn';
import { clear, pinTurn, restore, undoOrRedo } from '../../src/open/changes';
import type { Decision } from '../../src/protocol';
import type { Reply } from '../support/api/stand-in';
import { answer, call, Harness, largeFiles } from '../support/harness';
import { mcpJson, oddServer } from '../support/mcp/servers';
import { expandPointers } from '../support/pointers';
import { squashesIn } from '../support/rewrites';

const fraction = fc.noBias(fc.nat(999)).map((n) => n / 1_000);
const CALLS = {
  todo: { name: 'todo', input: { todos: [{ content: 'Check the parts', status: 'pending' }] } },
  ask: { name: 'ask', input: { questions: [{ question: 'Which part?' }, { question: 'Why?' }] } },
  plan: { name: 'plan', input: { plan: '# Check them\n1. Read each.' } },
  shortJob: { name: 'bash', input: { command: 'echo built', background: true } },
  longJob: { name: 'bash', input: { command: 'exec sleep 600', background: true } },
  skill: { name: 'skill', input: { name: 'check' } },
  findTools: { name: 'mcp_find', input: { server: 'odd' } },
  callTool: { name: 'mcp_call', input: { server: 'odd', tool: 'echo', arguments: { text: 'From the server.' } } },
  killServer: { name: 'mcp_call', input: { server: 'odd', tool: 'die' } },
  readJob: { name: 'job', input: { id: 1 } },
  stopJob: { name: 'job', input: { id: 1, stop: true } },
};
const INSTRUCTIONS = {
  'src/AGENTS.md': 'Indent with tabs.',
  '.claude/skills/check/SKILL.md': '# Check\nCount each part.',
};
/** A subagent's task names its steps, so that two side by side do the same in every run. */
const SUBAGENT_STEPS: Record<string, Reply> = {
  read: call('read', { path: 'src/part1.ts' }),
  skill: { calls: [CALLS.skill] },
  server: { calls: [CALLS.callTool] },
  command: call('bash', { command: 'mkdir -p out' }),
  stopped: call('bash', { command: 'sleep 60; touch a' }),
  squash: call('compact_scope', { summary: 'Concluded.', discard_from: 2 }),
  error: { fault: 'billing' },
};
const subagentSteps = fc.array(fc.constantFrom(...Object.keys(SUBAGENT_STEPS)), { maxLength: 3 });
const DECISIONS: Decision[] = [
  { allow: true },
  { allow: true, answers: ['The first', 'It is short'], plan: '# Check one' },
  { allow: false, reason: 'Not yet.' },
  { allow: false },
];
const reply = fc.record({
  uses: fc.option(fc.constantFrom(...Object.values(CALLS)), { freq: 2 }),
  subagents: fc.oneof(
    { weight: 3, arbitrary: fc.constant([]) },
    { weight: 1, arbitrary: fc.array(subagentSteps, { maxLength: 2 }) },
  ),
  thoughts: fc.nat(2),
  text: fc.boolean(),
  reads: fc.nat(3),
  compactFrom: fc.option(fraction, { freq: 2 }),
  meanwhile: fc.constantFrom(
    'nothing',
    'nothing',
    'nothing',
    'nothing',
    'stop',
    'stopInTool',
    'type',
    'undo',
    'squash',
    'error',
  ),
});
const action = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      do: fc.constant('prompt'),
      text: fc.string({ unit: 'binary' }),
      replies: fc.array(reply, { maxLength: 4 }),
    }),
  },
  { weight: 4, arbitrary: fc.record({ do: fc.constant('squash'), a: fraction, b: fraction }) },
  {
    weight: 4,
    arbitrary: fc.record({
      do: fc.constantFrom('undo', 'undo', 'redo', 'restore', 'restore', 'restart', 'pin', 'clear', 'stopJob'),
      a: fraction,
    }),
  },
);

/** The blocks on the wire, each with its role, from the segment at `start` up to the one at `end`. */
function blocks({ context }: Conversation, start = 0, end?: number) {
  const all = (count?: number) =>
    messagesOf(context.slice(0, count)).flatMap(({ role, content }) =>
      content.map((block) => JSON.stringify([role, block])),
    );
  return all(end).slice(all(start).length);
}

const withoutThinking = (sent: string[]) =>
  sent.filter((block) => !block.startsWith('["assistant",{"type":"thinking"'));

function rangeAt({ turns }: Conversation, a: number, b: number) {
  const [from, to] = [a, b].map((each) => 1 + Math.floor(each * turns.length)).toSorted((x, y) => x - y);
  return { from: from!, to: to! };
}

function scripted(h: Harness, plan: typeof reply extends fc.Arbitrary<infer T> ? T : never) {
  return (): Reply => {
    const open = h.host.current;
    const calls: Reply['calls'] = Array.from({ length: plan.reads }, (_, n) => ({
      name: 'read',
      input: { path: `src/part${n + 1}.ts` },
    }));
    if (plan.uses) calls.push(plan.uses);
    for (const steps of plan.subagents)
      calls.push({ name: 'subagent', input: { description: 'Look', prompt: `Steps: ${steps.join(' ')}.` } });
    if (plan.compactFrom !== null) {
      calls.splice(plan.thoughts, 0, {
        name: 'compact_scope',
        input: { summary: 'Concluded.', discard_from: rangeAt(open.conversation, plan.compactFrom, 1).from },
      });
    }
    if (plan.meanwhile === 'error') return { fault: 'billing' };
    if (plan.meanwhile === 'stop') void open.stop();
    if (plan.meanwhile === 'type') void h.say('One more thing.');
    if (plan.meanwhile === 'undo' && open.conversation.history.undo) undoOrRedo(open, 'undo');
    if (plan.meanwhile === 'squash')
      void h.squash(snapRange(open.conversation, rangeAt(open.conversation, 0.3, 0.7)) ?? { from: 0, to: 0 });
    if (plan.meanwhile === 'stopInTool') calls.unshift({ name: 'bash', input: { command: 'sleep 60; touch a' } });
    return {
      thinking: Array.from({ length: plan.thoughts }, () => 'Hm.'),
      text: plan.text || calls.length === 0 ? 'Noted.' : undefined,
      calls,
    };
  };
}

/** Run at each request: it extends the one before unless the context was rewritten, and each new pointer leads to its lines. */
function requestChecker(h: Harness, seen: { extended: number; pointers: number }) {
  let before = { sent: [] as string[], rewrites: 0 };
  const checked = new Set<string>();
  const problems: string[] = [];
  const check = () => {
    const { conversation } = h;
    const now = { sent: blocks(conversation), rewrites: conversation.rewrites };
    if (now.rewrites === before.rewrites) {
      seen.extended++;
      if (before.sent.some((block, index) => block !== now.sent[index])) problems.push('A sent block has changed.');
    }
    before = now;
    problems.push(...instructionProblems(conversation, now.sent, checked));
    for (const event of conversation.events) {
      if (event.type !== 'toolResult' || !event.seen || !event.body.whole || checked.has(event.callId)) continue;
      checked.add(event.callId);
      seen.pointers++;
      const readIn = (n: number) =>
        textOf(
          (conversation.turn(n) as ReplyTurn).results.find((each) => each.seen?.[0]?.path === event.seen![0]!.path)!
            .body.content,
        );
      if (expandPointers(textOf(event.body.content), readIn) !== event.body.whole) problems.push('A pointer is wrong.');
    }
  };
  return { check, problems };
}

/** What was given since the last clear is in the request, and nothing is given while it is still there. */
function instructionProblems({ turns, clearedThrough }: Conversation, sent: string[], checked: Set<string>) {
  const given = turns.slice(clearedThrough).flatMap(({ notes, abandoned }) => (abandoned ? [] : notes));
  return ['Indent with tabs.', 'Count each part.'].flatMap((text) => {
    const notes = given.filter(({ body }) => body.text.includes(text));
    // A pinned turn is quoted with its notes, and a quote instructs nobody.
    const times = sent.filter(
      (block) => block.startsWith('["user",{"type":"text","text":"<note>') && block.includes(text),
    ).length;
    const newest = `${text} ${notes.at(-1)?.turn} ${turns.length}`;
    const isNew = notes.at(-1)?.turn === turns.length && !checked.has(newest);
    checked.add(newest);
    if (notes.length > 0 && times === 0) return `"${text}" is lost.`;
    return isNew && times > 1 ? `"${text}" is given twice.` : [];
  });
}

async function checkSquash(h: Harness, a: number, b: number) {
  const { conversation } = h;
  const range = snapRange(conversation, rangeAt(conversation, a, b));
  if (!range) return false;
  await h.post({ type: 'preview', range });
  const { preview } = h.state;
  if (!preview || preview.problem) return h.post({ type: 'cancelPreview' }).then(() => false);
  const before = blocks(conversation);
  const prefix = blocks(conversation, 0, indexFrom(conversation.context, range.from));
  const later = blocks(conversation, indexFrom(conversation.context, range.to + 1));
  await h.post({ type: 'apply', when: 'now' });

  const after = blocks(conversation);
  expect(after.slice(0, prefix.length), 'only the range changes').toEqual(prefix);
  expect(blocks(conversation, indexFrom(conversation.context, range.to + 1))).toEqual(withoutThinking(later));
  const { summary, ledger } = conversation.conclusionAt(range.from)!.squash.body;
  expect({ summary, ledger }, 'what was previewed is applied').toEqual({
    summary: preview.summary,
    ledger: preview.ledger,
  });
  expect(conversation.contextTokens).toBe(preview.forecast.tokensAfter);

  undoOrRedo(h.host.current, 'undo');
  expect(blocks(conversation), 'undo gives back every byte').toEqual(before);
  undoOrRedo(h.host.current, 'redo');
  expect(blocks(conversation)).toEqual(after);
  return true;
}

test(
  'nothing is deleted, only the range changes, every request is valid, and the preview is what is applied',
  { timeout: 300_000 },
  async () => {
    const seen = {
      squashes: 0,
      agentSquashes: 0,
      requests: 0,
      extended: 0,
      pointers: 0,
      said: 0,
      jobs: 0,
      given: 0,
      served: 0,
      reports: 0,
    };
    const property = fc.asyncProperty(fc.array(action, { minLength: 8, maxLength: 20 }), async (steps) => {
      const h = await Harness.open({
        files: { ...largeFiles(3, 60), ...INSTRUCTIONS, '.mcp.json': mcpJson({ odd: oddServer() }) },
      });
      try {
        const { check, problems } = requestChecker(h, seen);
        let decisions = 0;
        h.decide = ({ tool, subject }) => {
          if (tool !== 'bash') return DECISIONS[decisions++ % DECISIONS.length]!;
          if (!subject.includes('touch')) return { allow: true };
          setTimeout(() => void h.host.current.stop(), 5);
          return { allow: true };
        };
        await h.say('Start.');
        let log = '';
        for (const each of [...steps, { do: 'prompt', text: 'End.', replies: [] }]) {
          const open = h.host.current;
          const { conversation } = open;
          if ('replies' in each) {
            const queue = each.replies.map((plan) => scripted(h, plan));
            h.api.respond(({ body }) => {
              const steps = /^Steps: (.*)\.$/.exec(body.messages[0].content[0].text)?.[1];
              if (steps !== undefined) {
                const turn = Math.max(
                  ...[...JSON.stringify(body.messages).matchAll(/end of turn (\d+)/g)].map(([, n]) => Number(n)),
                );
                return SUBAGENT_STEPS[steps.split(' ')[turn - 1]!] ?? answer('The report.');
              }
              check();
              return queue.shift()?.() ?? { thinking: 'Hm.', text: 'Done.' };
            });
            await h.say(`Task ${each.text}`);
          } else if ('b' in each) seen.squashes += Number(await checkSquash(h, each.a, each.b));
          else if (each.do === 'undo' && conversation.history.undo) undoOrRedo(open, 'undo');
          else if (each.do === 'redo' && conversation.history.redo) undoOrRedo(open, 'redo');
          else if (each.do === 'clear' && conversation.context.length > 0) clear(open);
          else if (each.do === 'stopJob') await h.post({ type: 'stopJob', id: open.jobs.running[0]?.id ?? 0 });
          else if (each.do === 'pin') await pinTurn(open, rangeAt(conversation, each.a, 1).from);
          else if (each.do === 'restore' && conversation.conclusions[0])
            restore(open, conversation.conclusions[Math.floor(each.a * conversation.conclusions.length)]!.id);
          else if (each.do === 'restart') {
            const before = blocks(conversation);
            await h.restart();
            expect(blocks(h.conversation), 'the context is a function of the log').toEqual(before);
          }
          const grown = readFileSync(open.path, 'utf8');
          expect(grown.startsWith(log), 'the log only grows').toBe(true);
          log = grown;
        }
        expect(h.api.rejected.map(({ error }) => error)).toEqual([]);
        expect(h.conversation.turns.at(-1)!.event.title).toBe('Done.');
        expect(problems).toEqual([]);
        for (const event of h.conversation.events.filter((each) => each.type === 'toolResult')) {
          seen.said += event.saidBlocks ?? 0;
          seen.served += Number(textOf(event.body.content) === 'From the server.');
          seen.reports += Number(textOf(event.body.content).startsWith('The report.'));
          seen.jobs += Number(event.job !== undefined);
        }
        seen.given += h.conversation.events.filter(
          (each) => each.type === 'note' && each.gives?.key === 'skill check',
        ).length;
        const bills = h.conversation.events.filter((event) => event.type === 'request');
        const output = bills.reduce((sum, { usage }) => sum + usage.output, 0);
        const answered = h.requests.reduce((sum, { usage }) => sum + (usage?.output_tokens ?? 0), 0);
        if (!h.conversation.turns.some(({ stopped }) => stopped)) expect(output, 'all is billed once').toBe(answered);
        seen.requests += h.requests.length;
        seen.agentSquashes += squashesIn(h.conversation).filter(({ author }) => author === 'agent').length;
      } finally {
        await h.close();
      }
    });
    await fc.assert(property, { seed: 2, numRuns: 60, endOnFailure: true });
    expect(Math.min(seen.squashes, seen.agentSquashes, seen.requests / 10)).toBeGreaterThan(20);
    expect(Math.min(seen.extended / 10, seen.pointers, seen.said, seen.jobs, seen.reports)).toBeGreaterThan(10);
    expect(Math.min(seen.given, seen.served)).toBeGreaterThan(3);
  },
);
