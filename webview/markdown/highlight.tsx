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
import { createLowlight } from 'lowlight';
import type { ComponentChild } from 'preact';

const lowlight = createLowlight({ bash, c, diff, go, java, json, python, rust, typescript, xml, yaml });
lowlight.registerAlias({
  typescript: ['js', 'javascript', 'jsx', 'mjs', 'cjs'],
  c: ['cpp', 'c++'],
  bash: ['shell', 'console'],
});

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** Longer code is left plain, so that drawing its row stays quick. */
const LONGEST_HIGHLIGHTED = 20_000;

export function highlight(code: string, language: string): ComponentChild {
  if (code.length > LONGEST_HIGHLIGHTED || !lowlight.registered(language)) return code;
  return lowlight.highlight(language, code).children.map(draw);
}

function draw(node: Node): ComponentChild {
  if (node.type !== 'element') return node.type === 'text' && node.value;
  return <span class={(node.properties.className as string[]).join(' ')}>{node.children.map(draw)}</span>;
}
