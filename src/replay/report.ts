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
