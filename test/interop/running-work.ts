// Work for the real client to do, so that there is something to squash while it runs.

import { join } from 'node:path';
import { writeFiles } from '../support/editor/sandbox';
import { largeFiles } from '../support/harness';
import type { ClaudeCode } from './claude-code';
import type { Terminal } from './plugin-client';

/** Six turns: the prompt, four reads and the answer. Each read's result holds `TOPIC_part`. */
export async function explain(client: ClaudeCode, terminal: Terminal, topic: string) {
  for (const [path, text] of Object.entries(largeFiles(4))) {
    writeFiles(client.project, { [join(topic, path)]: text.replaceAll('part', `${topic}_part`) });
    const input = { file_path: join(client.project, topic, path) };
    client.script.push([{ type: 'tool_use', id: `toolu_${topic}_${client.script.length}`, name: 'Read', input }]);
  }
  client.script.push([{ type: 'text', text: `The ${topic} module computes its values in four parts.` }]);
  await terminal.enter(`New task: explain how the ${topic} module is put together.`);
  await terminal.shows(new RegExp(`The ${topic} module computes`));
}

/** The messages that the client sends with one more prompt. */
export async function nextSent(client: ClaudeCode, terminal: Terminal) {
  const word = `Reply${client.requests.length}`;
  client.script.push([{ type: 'text', text: word }]);
  await terminal.enter(`Anything else, number ${client.requests.length}?`);
  await terminal.shows(new RegExp(word));
  return JSON.stringify(client.requests.at(-1)!.messages);
}
