// The fields at the top of a Markdown file. Much of what people write there is not valid YAML, and other agents take it.

export interface Frontmatter {
  /** A list for a field that holds one, and otherwise text. */
  fields: Map<string, string | string[]>;
  body: string;
}

const FIELD = /^([\w-]+)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:).*)*)/gm;

export async function splitFrontmatter(text: string): Promise<Frontmatter> {
  const fields: Frontmatter['fields'] = new Map();
  if (!/^---[ \t]*\n/.test(text)) return { fields, body: text };
  const end = /\n(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(text);
  if (!end) throw new Error('its frontmatter has no closing --- line');
  const { parse } = await import('yaml');
  const strictly = (written: string): unknown => {
    try {
      return (parse(`field: ${written}`, { schema: 'failsafe', logLevel: 'error' }) as { field: unknown }).field;
    } catch {
      return undefined;
    }
  };
  // Field by field, so that a loose one such as `description: Use when: …` costs the others nothing.
  for (const [, name = '', written = ''] of text.slice(0, end.index).matchAll(FIELD)) {
    const value = strictly(written);
    fields.set(name.toLowerCase(), isText(value) ? value : loosely(written));
  }
  return { fields, body: text.slice(end.index + end[0].length).trim() };
}

function isText(value: unknown): value is string | string[] {
  return typeof value === 'string' || (Array.isArray(value) && value.every((each) => typeof each === 'string'));
}

function loosely(written: string): string | string[] {
  const lines = written
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  if (lines.every((line) => line.startsWith('- '))) return lines.map((line) => line.slice(2).trim());
  return lines.join(' ');
}
