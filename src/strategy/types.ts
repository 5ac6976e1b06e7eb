import type { Range } from '../conversation/events';

export type Phase = 'exploring' | 'planning' | 'implementing' | 'testing' | 'debugging' | 'reviewing';

/** A run of tool turns in one phase. It holds no prompt and no final answer. */
export interface PhaseGroup extends Range {
  phase: Phase;
  files: number;
}

export type AdvisorMode = 'suggest' | 'automatic' | 'manual';
export type Trigger = 'explored' | 'milestone' | 'planned' | 'resolved' | 'switched' | 'manyCalls';
export type Blocker = 'implementing' | 'debugging' | 'incomplete' | 'reviewing';

export interface Suggestion extends Range {
  trigger: Trigger;
  /** Such as "bug resolved, tests pass". */
  reason: string;
  action: 'squash' | 'clear' | 'handoff';
}

export type CostPart = 'agent' | 'summary' | 'keepWarm' | 'reread';

export interface PolicyResult {
  /** Dollars. */
  contextCost: number;
  meanContextTokens: number;
  squashes: number;
  rereads: number;
  whileBlocked: number;
  /** The parts of `contextCost`, by what the requests were for. */
  costs?: Record<CostPart, number>;
}

export interface ReplayReport {
  model: string;
  conversations: number;
  requests: number;
  /** The agent's ordinary output, which is the same under every policy. */
  outputCost: number;
  policies: Record<string, PolicyResult>;
}
