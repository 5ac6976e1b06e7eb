// The todo tool. The list is the input of its last call, so the log holds it and nothing else has to.

import * as z from 'zod';
import { plural } from '../../../conversation/format';
import { defineTool } from '../tool';
import { textOutput } from '../tool-output';

export const todoTool = defineTool({
  name: 'todo',
  schema: z
    .strictObject({
      todos: z
        .array(
          z.object({
            content: z.string().trim().min(1).max(300),
            status: z.enum(['pending', 'in_progress', 'completed']),
          }),
        )
        .max(50),
    })
    .describe(
      'Set your whole to-do list, which the user sees. Use it for work of three or more steps, and update it as each starts and ends. Open items outlast a squash.',
    ),
  prepare: ({ todos }) => ({
    access: 'read',
    subject: 'the to-do list',
    run: async () => textOutput(`${plural(todos.filter(({ status }) => status !== 'completed').length, 'item')} open.`),
  }),
});
