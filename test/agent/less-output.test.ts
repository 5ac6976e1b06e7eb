import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type EarlierRead, pointingAt } from '../../src/agent/tools/files/repeated-lines';
import { withoutNoise } from '../../src/agent/tools/shell/noise';
import { textOf } from '../../src/conversation/blocks';
import { restore, undoOrRedo } from '../../src/open/changes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { expandPointers } from '../support/pointers';
import { Project } from './tools/project';

const lines = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n));

describe('a read of lines that are in context', () => {
  const read = async (h: Harness, ...others: { name: string; input: Record<string, unknown> }[]) => {
    await h.say('Read.', { calls: [...readParts(1)[0]!.calls!, ...others] }, answer());
    return textOf(
      h.conversation.events.filter((event) => event.type === 'toolResult').at(-1 - others.length)!.body.content,
    );
  };

  test('points at them, sends what changed, and gives all to a model that asks again', async () => {
    const files = largeFiles(1);
    const h = await Harness.start({ files });
    await read(h);
    writeFileSync(
      join(h.workspace, 'src/part1.ts'),
      files['src/part1.ts']!.replace('compute(1, 99)', 'changed\nadded'),
    );
    expect((await read(h)).split('\n')).toEqual([
      expect.stringContaining('[Lines 1–99 are exactly as the read in turn 2'),
      '100\texport const part1Value99 = changed',
      '101\tadded;',
      expect.stringContaining('[Lines 102–201 are exactly as the read in turn 2 gave lines 101–200.'),
    ]);
    expect((await read(h)).split('\n')).toHaveLength(201);
  });

  test.each(['squash', 'undo', 'restore'])('after a %s, points only at what is sent', async (step) => {
    const h = await Harness.start({ files: largeFiles(1) });
    await read(h);
    await read(h);
    await h.squash({ from: 1, to: 3 });
    if (step === 'undo') undoOrRedo(h.host.current, 'undo');
    if (step === 'restore') restore(h.host.current, h.conversation.conclusions[0]!.id);
    await h.say('Part.', call('read', { path: 'src/part1.ts', limit: 100 }), answer());
    expect(h.lastSent.includes('[Lines 1–100 are')).toBe(step !== 'squash');
    expect(h.lastSent).toContain('part1Value50 ');
    await h.say('Recall.', call('recall', { turn: 5 }), answer());
    expect(JSON.stringify(h.requests.at(-1)!.body.messages.at(-1))).toContain('part1Value150 ');
  });

  test.each([
    call('edit', { path: 'src/part1.ts', old_string: 'compute(1, 50)', new_string: 'changed' }),
    call('write', { path: 'src/part1.ts', content: 'changed' }),
  ])('whose source is squashed allows no change until the file is read again (%#)', async (change) => {
    const h = await Harness.start({ files: largeFiles(1, 1_000) });
    const isChanged = () => readFileSync(join(h.workspace, 'src/part1.ts'), 'utf8').includes('changed');
    await read(h);
    await read(h);
    await h.squash({ from: 1, to: 3 });
    await h.say('Change.', change, answer());
    expect([isChanged(), h.lastSent.includes('points at turn 2')]).toEqual([false, true]);
    await h.say('Again.', ...readParts(1), change, answer());
    expect(isChanged()).toBe(true);
  });

  test('does not point at what the same reply squashes', async () => {
    const h = await Harness.start({ files: largeFiles(1) });
    await read(h);
    expect(await read(h, { name: 'compact_scope', input: { summary: 'Read.', discard_from: 1 } })).not.toContain(
      '[Lines',
    );
  });

  test('stands for exactly the lines of the file, however it is edited between reads', () => {
    const edit = fc.record({
      at: fc.nat(119),
      removed: fc.nat(3),
      added: fc.nat(3),
      from: fc.nat(60),
      count: fc.nat(120),
    });
    let pointers = 0;
    const property = fc.property(fc.array(edit, { minLength: 2, maxLength: 8 }), (edits) => {
      const file = lines(120, (n) => (n % 7 ? `const someLongName${n % 50} = compute(${n % 50});` : ''));
      const earlier: EarlierRead[] = [];
      for (const [index, { at, removed, added, from, count }] of edits.entries()) {
        file.splice(at, removed, ...lines(added, (n) => `added ${index} ${n}`));
        const shown = file
          .map((line, n) => `${n + 1}\t${line}`)
          .slice(from, from + count + 1)
          .join('\n');
        const text = pointingAt(earlier, shown);
        expect(expandPointers(text, (turn) => earlier[turn - 1]!.text)).toBe(shown);
        pointers += Number(text !== shown);
        earlier.push({ turn: index + 1, text });
      }
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
    expect(pointers).toBeGreaterThan(100);
  });
});

describe('noise', () => {
  test.each([
    (n: number) => `   ✓ adds ${n} to the total`,
    (n: number) => `tests/test_sum.py::test_adds[${n}] PASSED   [ 40%]`,
    (n: number) => `test sum::adds_${n} ... ok`,
    (n: number) => `--- PASS: TestAdds${n} (0.00s)`,
    (n: number) => `   Compiling crate-${n} v1.0.${n}`,
    (n: number) => `Requirement already satisfied: lib${n} in ./venv`,
    (n: number) => `    at run (/p/node_modules/runner/index.js:${n}:1)`,
    () => 'warning: the connection was retried',
  ])('is left out around a failure, which stays whole (%#)', (noise) => {
    const failure = ['FAIL sum.test.ts', 'Expected 3, got 4', '    at sum (/p/src/sum.ts:3:1)'].join('\n');
    const brief = withoutNoise([...lines(40, noise), failure, ...lines(40, noise), '1 failed'].join('\n'));
    expect(brief).toContain(failure);
    expect(brief).toMatch(/^\[recall [^]*\n1 failed$/);
    expect(brief.split('\n').length).toBeLessThan(12);
  });

  test('is kept for recall, and a file that is printed loses nothing', async () => {
    const log = `${lines(60, (n) => `✓ case number ${n}`).join('\n')}\n`;
    const project = new Project({ 'log.txt': log, 'run.sh': `printf '${log}'` });
    const ran = await project.call('bash', { command: 'sh run.sh' });
    expect([ran.text.includes('[58 passing-test lines left out]'), ran.whole]).toEqual([true, log.trim()]);
    expect((await project.call('bash', { command: 'cat log.txt' })).text).toBe(log.trim());
  });
});
