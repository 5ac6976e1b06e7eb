import type { Range } from '../conversation/parts';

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
  /** The work only seems to be over, so automatic mode leaves it. */
  isGuess?: boolean;
  action: 'squash' | 'clear' | 'handoff';
}
