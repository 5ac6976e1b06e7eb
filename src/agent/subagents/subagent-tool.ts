import * as z from 'zod';
import type { ToolOutput } from '../../recording';
import { defineTool } from '../tools/tool';

export const SUBAGENT_TOOL = 'subagent';

export interface Assignment {
  callId: string;
  description: string;
  prompt: string;
}

export type Delegate = (assignment: Assignment, signal: AbortSignal) => Promise<ToolOutput>;

export const subagentTool = defineTool({
  name: SUBAGENT_TOOL,
  sideBySide: true,
  schema: z
    .strictObject({
      description: z.string().trim().min(1).max(200).describe('A few words'),
      prompt: z.string().trim().min(1).max(50_000).describe('All that it knows of the task, and what to report'),
    })
    .describe(
      'Hand a question that takes many reads to an agent with its own context, and get only its report. It reads, searches and runs commands, and cannot edit. Several in one reply run in parallel.',
    ),
  prepare(input, { delegate, callId }) {
    if (!delegate) throw new Error('No subagent can be started from here. Do the research yourself.');
    // Starting it changes nothing. Each call that it makes is judged by itself.
    return { access: 'read', subject: input.description, run: (signal) => delegate({ ...input, callId }, signal) };
  },
});
