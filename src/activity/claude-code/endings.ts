// How Claude Code says that a call ended.

export const DENIED_CALL =
  /^(?:<tool_use_error>|Error: )?(?:The user (?:doesn't want to|declined|rejected)|Permission (?:to use|for this)|\[Request interrupted)/;
export const LEFT_RUNNING =
  /^(?:Command running in background|Command was manually backgrounded|Async agent launched|Workflow launched)/;
export const ERROR_TAG = /<\/?tool_use_error>/g;
