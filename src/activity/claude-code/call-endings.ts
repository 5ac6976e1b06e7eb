// How Claude Code says that a call ended.

export const DENIED_CALL =
  /^(?:<tool_use_error>|Error: )?(?:The user (?:doesn't want to|declined|rejected)|Permission (?:to use|for this)|\[Request interrupted)/;
export const LEFT_RUNNING =
  /^(?:Command running in background|Command was manually backgrounded|Command did not complete within .{1,40} moved to the background|Async agent launched|Workflow launched)/;
export const ERROR_TAG = /<\/?tool_use_error>/g;
/** The client gave a call up because another one beside it failed, or the request was repeated. */
export const CANCELLED_CALL =
  /^(?:<tool_use_error>)?(?:Error: )?(?:Cancelled\b|Sibling tool call errored|Streaming fallback|Tool (?:call|execution) (?:was )?(?:cancelled|aborted))/;
export const INTERRUPTED_CALL =
  /^(?:Exit code \d+\n\[Request interrupted|Interrupted by user|\[Tool (?:result missing|use was interrupted))|<error>Command was aborted before completion<\/error>\s*$/;
export const TIMED_OUT = /^(?:Exit code \d+\n)?Command timed out after /;
export const BLOCKED_CALL = /^(?:<tool_use_error>Blocked: |PreToolUse:\S+ hook (?:blocking )?error)/;
