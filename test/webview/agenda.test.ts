// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import type { Activity, Approval } from '../../src/views';
import { Sidebar, textOf } from './sidebar';

const asking = (approval: Approval): { activity: Activity } => ({ activity: { state: 'asking', approval } });
const IDLE = { activity: { state: 'idle' } } as const;
const PLAN = asking({ id: 'p', tool: 'plan', subject: '# Tabs' });
const QUESTION = asking({
  id: 'q',
  tool: 'ask',
  subject: 'Which port?',
  questions: [
    { question: 'Which port?', options: [], multiple: false },
    { question: 'Keep `a<b>`?', options: [{ label: '[Yes](command:x)' }], multiple: false },
  ],
});
const messageIn = (sidebar: Sidebar) => sidebar.find<HTMLTextAreaElement>('.composer textarea').value;

async function withEditedPlan() {
  const sidebar = await Sidebar.open(PLAN);
  await sidebar.click('Edit');
  await sidebar.type('.plan-text', '# Spaces');
  return sidebar;
}

test('each conversation keeps what was typed into its question', async () => {
  const sidebar = await withEditedPlan();
  await sidebar.reset(QUESTION, 2, 'two');
  await sidebar.type('.question vscode-text-field', '8080');
  await sidebar.reset(PLAN, 10);
  await sidebar.click('Approve');
  expect(sidebar.last).toMatchObject({ id: 'p', decision: { plan: '# Spaces' } });
  await sidebar.reset(QUESTION, 2, 'two');
  await sidebar.click('Answer');
  expect(sidebar.last).toMatchObject({ id: 'q', decision: { answers: ['8080', ''] } });
  await sidebar.patch(IDLE);
  expect(messageIn(sidebar)).toBe('');
});

test('after a reload, an edited plan is in the composer, once', async () => {
  const reloaded = await Sidebar.open(IDLE, 10, (await withEditedPlan()).saved);
  await reloaded.patch(IDLE);
  expect(messageIn(reloaded)).toBe('# Spaces');
});

test('after a stop, the answers so far are in the composer, before what was there', async () => {
  const sidebar = await Sidebar.open(QUESTION);
  await sidebar.type('.question vscode-text-field', '8080');
  await sidebar.type('.composer textarea', 'Also');
  await sidebar.patch(IDLE);
  expect(messageIn(sidebar)).toBe('Which port?\n8080\n\nAlso');
});

test('an open to-do list makes room for a plan, can be opened beside it, and is open again afterwards', async () => {
  const sidebar = await Sidebar.open({ todos: [{ content: 'Test', status: 'pending' }] });
  const shown: number[] = [];
  const toggle = () => sidebar.click('To-do');
  for (const step of [toggle, () => sidebar.patch(PLAN), toggle, toggle, () => sidebar.patch(IDLE)]) {
    await step();
    shown.push(sidebar.all('.todos').length);
  }
  expect(shown).toEqual([1, 0, 1, 0, 1]);
});

test('names in backticks are drawn as code, and the rest stays text', async () => {
  const sidebar = await Sidebar.open({ ...QUESTION, todos: [{ content: 'Fix `run()`', status: 'pending' }] });
  expect(sidebar.all('.dock code').map(textOf)).toEqual(['run()', 'a<b>']);
  expect(textOf(sidebar.find('.option'))).toBe('[Yes](command:x)');
  expect(textOf(sidebar.find('.dock [role=status]'))).toBe('Answer needed');
});

test('a double click on Always does not reach the next approval', async () => {
  const approval = (id: string) => asking({ id, tool: 'bash', subject: id, always: [id] });
  const sidebar = await Sidebar.open(approval('first'));
  await sidebar.mouse('.always .link', 'click');
  await sidebar.patch(approval('second'));
  await sidebar.mouse('.always .link', 'click', { detail: 2 });
  expect(sidebar.posted.filter(({ type }) => type === 'decide')).toMatchObject([{ id: 'first' }]);
});
