import hljs from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import java from 'highlight.js/lib/languages/java';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import rust from 'highlight.js/lib/languages/rust';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import type { ComponentChild } from 'preact';
import { decodeEntities } from './entities';

const LANGUAGES = { bash, c, diff, go, java, json, python, rust, typescript, xml, yaml };
for (const [name, language] of Object.entries(LANGUAGES)) hljs.registerLanguage(name, language);
hljs.registerAliases(['js', 'javascript', 'jsx', 'mjs', 'cjs'], { languageName: 'typescript' });
hljs.registerAliases(['cpp', 'c++'], { languageName: 'c' });
hljs.registerAliases(['shell', 'console'], { languageName: 'bash' });

/** Longer code is left plain, so that drawing its row stays quick. */
const LONGEST_HIGHLIGHTED = 20_000;

/** The highlighter's markup is only spans around escaped text. It is read back into nodes, never set as HTML. */
export function highlight(code: string, language: string): ComponentChild {
  if (code.length > LONGEST_HIGHLIGHTED || !hljs.getLanguage(language)) return code;
  const markup = hljs.highlight(code, { language, ignoreIllegals: true }).value;
  const open: { name?: string; children: ComponentChild[] }[] = [{ children: [] }];
  for (const [, name, text] of markup.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g)) {
    if (name !== undefined) open.push({ name, children: [] });
    else if (text !== undefined) open.at(-1)!.children.push(decodeEntities(text));
    else {
      const span = open.pop()!;
      open.at(-1)!.children.push(<span class={span.name}>{span.children}</span>);
    }
  }
  return open[0]!.children;
}
