// What Claude Code writes around the words of the user, a subagent or a summary.

/** What it puts around the answers to a question, and before the reason for a denial. */
export const AROUND_USER_REPLY =
  /^User has answered your questions?: |\. You can now continue with .*|^The user doesn't want to proceed[^]*?(?:the user said:|$)/g;
/** What it adds to a subagent's report. */
export const CLIENT_REMARK = /^agentId: |^\[\w+: |^<\/?usage>|^\w+_\w+: \d+(?:<\/usage>)?$/;
/** What it puts around its own summary. */
export const AROUND_SUMMARY =
  /^This session is being continued|^(?:Please )?continue the conversation|^If you need specific details/i;
export const TRANSCRIPT_POINTER = /read the full transcript at: .*/;

/** The report of a subagent that ran in the background, which comes as a note. */
export function reportIn(note: string): string | undefined {
  return note.startsWith('<task-notification>') ? note.split(/<\/?result>/)[1] : undefined;
}
