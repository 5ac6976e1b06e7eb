import type { AdvisorMode } from '../strategy/advice';

/** The policy that has the user's own settings. */
export const OWN_SETTINGS = 'squashline-yours';

export type CostPart = 'agent' | 'summary' | 'keepWarm' | 'reread';

/** A squash of turns `from` to `to`, made when the conversation had `at` turns. */
export interface ReplayedCut {
  file: string;
  at: number;
  from: number;
  to: number;
}

export interface PolicyResult {
  /** Dollars. */
  contextCost: number;
  meanContextTokens: number;
  squashes: number;
  rereads: number;
  whileBlocked: number;
  /** The parts of `contextCost`, by what the requests were for. */
  costs?: Record<CostPart, number>;
  /** For Squashline's own policies. */
  cuts?: ReplayedCut[];
}

export interface ReplayReport {
  model: string;
  conversations: number;
  requests: number;
  /** The agent's ordinary output, which is the same under every policy. */
  outputCost: number;
  /** That of `OWN_SETTINGS`, where the editor shows it. */
  advisorMode?: AdvisorMode;
  policies: Record<string, PolicyResult>;
}

export function costAgainst(cost: number, recorded: number): string {
  const percent = Math.round(100 * Math.abs(1 - cost / recorded));
  return percent === 0 || recorded === 0 ? 'the same' : `${percent}% ${cost < recorded ? 'less' : 'more'}`;
}
