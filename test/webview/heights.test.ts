import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Heights, ROW_HEIGHT } from '../../webview/state/heights';

const slot = fc.integer({ min: 1, max: 70 });
const step = fc.oneof(
  fc.record({ grow: slot }),
  fc.record({ measure: slot, height: fc.integer({ min: 1, max: 500 }) }),
  fc.record({ edges: fc.uniqueArray(slot) }),
);

test('offsets and searches agree with a plain list through any growing, measuring and folding', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 30 }), (steps) => {
      const heights = new Heights();
      const natural = [ROW_HEIGHT];
      let folds: { from: number; to: number }[] = [];
      heights.growTo(0);
      for (const each of steps) {
        if ('grow' in each) {
          heights.growTo(each.grow);
          while (natural.length <= each.grow) natural.push(ROW_HEIGHT);
        } else if ('edges' in each) {
          const edges = each.edges.toSorted((a, b) => a - b);
          folds = edges.flatMap((to, index) => (index % 2 === 1 ? [{ from: edges[index - 1]!, to }] : []));
          heights.hideOnly(folds);
        } else if (each.measure < natural.length) heights.measure(each.measure, (natural[each.measure] = each.height));
      }

      const shown = [...natural.keys()].filter((n) => !folds.some(({ from, to }) => from <= n && n <= to));
      let offset = 0;
      for (const [index, n] of shown.entries()) {
        expect([heights.offsetOf(n), heights.slotAt(offset), heights.after(n)]).toEqual([offset, n, shown[index + 1]]);
        offset += natural[n]!;
      }
      expect([heights.total, heights.slotAt(offset + 99)]).toEqual([offset, shown.at(-1)]);
    }),
    { seed: 1 },
  );
});
