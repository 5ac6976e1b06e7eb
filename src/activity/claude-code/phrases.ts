// What Claude Code writes around the words of the user, a subagent or a summary.

/** How it words the user's approval of a plan when that starts a fresh conversation. */
export const PLAN_PROMPT = /^Implement the following plan:/;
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

/** What the user typed in denying a call. The client fills the same place when the user only wants to talk. */
export function denialReason(output: string): string | undefined {
  const reason =
    /^(?:The user doesn't want to proceed|Permission for this tool use was denied)[^\n]*[Tt]he user said:\n([^]*)/.exec(
      output,
    )?.[1];
  return reason?.startsWith('The user wants to clarify')
    ? undefined
    : reason?.split(/\n+(?:<system-reminder>|Note: The user's next message)/)[0]!.trim();
}

/** The user's answer to each question, from the result of the question tool. */
export function answersIn(output: string, questions: readonly string[]): (string | undefined)[] {
  const bare = output.split('\n<system-reminder>')[0]!;
  // The client's closing sentence has changed before. One that is not known starts after the last quotation mark.
  const knownEnd = Math.max(bare.lastIndexOf('. You can now continue'), bare.lastIndexOf('. Read the answers'));
  const body = bare.slice(0, knownEnd < 0 ? bare.lastIndexOf('"') + 1 : knownEnd);
  const starts = questions.map((question) => body.indexOf(`"${question}"="`));
  return starts.map((start, index) => {
    if (start < 0) return undefined;
    const end = Math.min(body.length, ...starts.filter((other) => other > start));
    const text = body.slice(start + questions[index]!.length + 4, end).replace(/, $/, '');
    // The preview of an option is the model's text, and notes are the user's.
    const [answer = '', notes] = text.split(' user notes: ');
    return [answer.split(/" selected (?:preview|markdown):/)[0]!.replace(/"$/, ''), notes].filter(Boolean).join('\n');
  });
}

/** The user can edit a plan before approving it, and the result then has the text that counts. */
export function approvedPlanIn(output: string): string | undefined {
  return /^## Approved Plan[^\n]*\n([^]*)/m.exec(output)?.[1]!.split('\n<system-reminder>')[0];
}

/** The id by which later notes and calls name a job that was left running. */
export function jobIdIn(output: string): string | undefined {
  return /\b(?:ID|agentId): ([\w-]+)/.exec(output)?.[1];
}

/** The id in a text that `JOB_ENDED` matches. */
export function endedJobIn(text: string): string | undefined {
  return /(?:<task[-_]id>|"(?:task|shell|bash)_id":")([\w-]+)/.exec(text)?.[1];
}

export const JOB_ENDED = /<status>(?:completed|failed|killed|stopped)|Successfully (?:stopped|killed)/;
const OTHER_SERVER = /^mcp__(?!.*(?:browser|playwright|chrome|puppeteer))/i;
const READING_VERB = /^(?:get|list|search|read|find|fetch)$/;
const ACTING_VERB =
  /^(?:create|add|update|edit|write|delete|remove|send|post|publish|merge|insert|save|deploy|apply|execute|close|transition|reply|upload)$/;

/** The tools of other servers can be judged only by the first verb in their names. Browsers change nothing that lasts. */
export function isOutsideTool(tool: string): boolean {
  if (!OTHER_SERVER.test(tool)) return false;
  const words = tool
    .slice(tool.lastIndexOf('__'))
    .split(/[_-]|(?<=[a-z])(?=[A-Z])/)
    .map((word) => word.toLowerCase());
  return ACTING_VERB.test(words.find((word) => READING_VERB.test(word) || ACTING_VERB.test(word)) ?? '');
}
