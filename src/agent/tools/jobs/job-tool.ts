// Starting a background job, and the job tool, which reads and stops one.

import * as z from 'zod';
import type { ToolOutput } from '../../../recording';
import { withoutNoise } from '../shell/noise';
import { defineTool } from '../tool';
import { cutOutput, textOutput } from '../tool-output';
import type { Workspace } from '../workspace';
import type { BackgroundJob } from './background-job';
import type { JobList } from './job-list';

/** Long enough to tell of a mistyped command or a port that is taken. */
const FIRST_LOOK_SECONDS = 0.5;
const UNTIL_SECONDS = 30;
const MAX_WAIT_SECONDS = 1_800;

export const jobTool = defineTool({
  name: 'job',
  schema: z
    .strictObject({
      id: z.int().min(1),
      wait_seconds: z.number().min(0).max(MAX_WAIT_SECONDS).optional().describe('Wait up to this long for its end'),
      until: z.string().max(1_000).optional().describe('Wait only until it prints this text'),
      stop: z.boolean().optional(),
    })
    .describe('Read the new output of a background job, or stop it.'),
  prepare({ id, until, wait_seconds: seconds = until ? UNTIL_SECONDS : 0, stop }, { jobs }) {
    if (!jobs || id >= jobs.nextId) {
      const running = jobs?.running.map((job) => job.id).join(', ');
      throw new Error(`There is no job ${id}. Running: ${running || 'none'}.`);
    }
    return {
      // The command was approved when it started, and stopping it needs no approval.
      access: 'read',
      subject: `job ${id}`,
      condense: withoutNoise,
      async run(signal) {
        const job = jobs.find(id);
        if (!job) {
          const ending = jobs.endingOf(id);
          return { ...textOutput(`${jobStatus(id, ending)} Its output is gone.`), job: { id, ending } };
        }
        if (stop) await job.stop('Stopped by the agent');
        return report(job, seconds, signal, until);
      },
    };
  },
});

export async function startJob(
  jobs: JobList,
  command: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const job = jobs.start(command, workspace);
  const output = await report(job, FIRST_LOOK_SECONDS, signal);
  const ending = output.job?.ending;
  return { ...output, isError: ending !== undefined && ending !== 'Exit code 0', detail: `job ${job.id}` };
}

export function jobStatus(id: number, ending: string | undefined): string {
  return ending === undefined ? `Job ${id} is running.` : `Job ${id} is over: ${ending.replace(/\.$/, '')}.`;
}

async function report(job: BackgroundJob, seconds: number, signal: AbortSignal, until?: string): Promise<ToolOutput> {
  const waited = new AbortController();
  const timer = setTimeout(() => waited.abort(), seconds * 1_000);
  await job.wait(AbortSignal.any([signal, waited.signal]), until);
  clearTimeout(timer);
  const { output, ending } = await job.read();
  return { ...cutOutput(`${output || '(no new output)'}\n${jobStatus(job.id, ending)}`), job: { id: job.id, ending } };
}
