// The messages between the host and the sidebar. The host owns the truth: the sidebar gets light rows, then patches,
// and asks for bodies.

import type { RecallHit } from './compaction/recall/search-turns';
import type { ImageBlock } from './conversation/blocks';
import type { Range } from './conversation/parts';
import type { AdvisorMode, PhaseGroup } from './strategy/advice';
import type {
  Command,
  ConclusionBody,
  EpisodeRow,
  Mention,
  PicturePoint,
  SelectionView,
  SkillRow,
  TurnBody,
  TurnRow,
  ViewState,
} from './views';

/** Questions that the sidebar asks, each with its answer. */
export interface Queries {
  turn: { ask: { n: number }; answer: TurnBody };
  conclusion: { ask: { id: number }; answer: ConclusionBody };
  /** Both give what a preview of the range would. A `selection` that a newer one overtakes is given up. */
  selection: { ask: Range; answer: SelectionView };
  quote: { ask: Range; answer: SelectionView };
  search: { ask: { query: string; limit?: number }; answer: RecallHit[] };
  jobOutput: { ask: { id: number }; answer: string };
  picture: { ask: Record<string, never>; answer: PicturePoint[] };
  mentions: { ask: { query: string }; answer: Mention[] };
  skills: { ask: Record<string, never>; answer: SkillRow[] };
}

export type Query = { [K in keyof Queries]: { name: K; ask: Queries[K]['ask'] } }[keyof Queries];

/** `answers`, an edited `plan` and a `reason` are the user's own words, and a `cause` is not. `byMessage`: a prompt follows. */
export type Decision =
  | { allow: true; always?: true; answers?: string[]; plan?: string; acceptEdits?: true; handOff?: true }
  | { allow: false; reason?: string; cause?: string; byMessage?: true };

export type ToHost =
  | { type: 'ready' }
  | { type: 'query'; id: number; query: Query }
  | { type: 'command'; command: Command }
  /** Slash commands and `> HANDOFF.md` arrive here too. */
  | { type: 'send'; text: string; images: ImageBlock[] }
  | { type: 'unqueue'; index: number }
  | { type: 'decide'; id: string; decision: Decision }
  /** So that Reject Edit in the diff editor sends it too. */
  | { type: 'typedReason'; id: string; reason: string }
  | { type: 'stopJob'; id: number }
  | { type: 'showDiff'; id: string }
  | { type: 'showConversation' | 'closeOffScreen' | 'stopOffScreen'; path: string }
  /** So that the palette acts on the selection. */
  | { type: 'selected'; range: Range | null }
  /** Over exactly one conclusion, this edits it. */
  | { type: 'preview'; range: Range }
  | { type: 'editSummary'; summary: string }
  | { type: 'useDigest' }
  | { type: 'useReplaced' }
  | { type: 'clear'; through: number }
  | { type: 'writeSummary'; steer: string }
  | { type: 'stopSummary' }
  | { type: 'keep'; text: string; keep: boolean }
  | { type: 'apply'; when: 'now' | 'cold' }
  | { type: 'cancelPreview' }
  | { type: 'restore'; id: number }
  | { type: 'pin'; turn: number }
  | { type: 'unpin'; id: number }
  | { type: 'reviewProposal'; id: number }
  | { type: 'withdrawProposal'; id: number }
  | { type: 'dismissSuggestion'; range: Range }
  | { type: 'setAdvisorMode'; mode: AdvisorMode }
  | { type: 'dismissNotice' }
  | { type: 'closeReplay' }
  | { type: 'openSubagent'; turn: number; call: number }
  | { type: 'openFile'; path: string; line?: number }
  | { type: 'openLink'; url: string };

export type ToWebview =
  /** Another conversation, or none. Its episodes, phases and rows follow. */
  | { type: 'reset'; conversation: string | null; turnCount: number; state: ViewState }
  | { type: 'state'; patch: Partial<ViewState> }
  /** New and changed rows, by turn number. On opening they come newest first, a page at a time. */
  | { type: 'turns'; rows: TurnRow[] }
  /** Replaces the groups from index `start` on. */
  | { type: 'phases'; start: number; groups: PhaseGroup[] }
  /** Replaces the episodes from index `start` on. */
  | { type: 'episodes'; start: number; episodes: EpisodeRow[] }
  /** Text to append: the reply under way, its thinking, a call being written, a running command's output, or the preview's summary. */
  | { type: 'stream'; channel: StreamChannel; text: string }
  | { type: 'streamEnd'; channel: StreamChannel }
  | { type: 'answer'; id: number; answer?: Queries[keyof Queries]['answer']; error?: string }
  | { type: 'show'; panel: 'search' | 'picture' }
  /** Adds to the draft and focuses the composer. */
  | { type: 'insert'; text: string }
  /** Messages that were not sent. They go ahead of the draft, which was typed after them. */
  | { type: 'handBack'; text: string; images: ImageBlock[] };

export type StreamChannel = 'reply' | 'thinking' | 'call' | 'output' | 'summary';

/** The `data-vscode-context` of a row, which the native row menu hands to its command. */
export interface RowMenuContext {
  webviewSection: 'turn' | 'conclusion' | 'episode';
  turn?: number;
  /** The first turn of the episode. */
  episode?: number;
  splittable?: boolean;
  joinable?: boolean;
  conclusion?: number;
  pinned?: boolean;
  squashed?: boolean;
  preventDefaultContextMenuItems: true;
}
