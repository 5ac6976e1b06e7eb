import { expect, test } from 'vitest';
import { selfContained } from '../../scripts/extension-pages';

test('a page of a locally built package keeps only the links that lead somewhere', () => {
  const page = '![A rebase](docs/a.png)See [the\nmanual](docs/README.md#start) or [the site](https://example.com/a).';
  expect(selfContained(page)).toBe('See the\nmanual or [the site](https://example.com/a).');
});
