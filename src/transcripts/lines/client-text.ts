// Parts what the user typed from what the client wrote in the user's role.

/** What a line says of its author: `typed` at the prompt, sent for a `human` by some front end, or nothing. */
export type Label = 'typed' | 'human' | undefined;

/** Colours and cursor moves, links and titles, and character sets. */
// oxlint-disable-next-line no-control-regex
const TERMINAL_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\([A-Z])/g;
const REMINDER = 'system-reminder';
/** Put before a prompt, which may follow in the same text. */
const CONTEXT = /^(?:system[-_](?:reminder|instruction)|ide_(?:opened_file|selection|diagnostics))$/;
const OUTPUT = /^(?:local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err))$/;
/** Sent when the user did nothing. The client may add a sentence after it. */
const EVENT =
  /^(?:(?:task|bash|agent)-notification|(?:teammate|agent|cross-session)-message|(?:ci-)?monitor-event|github-webhook-activity|(?:user-prompt-submit|session-start|(?:pre|post)-tool-use)-hook)$/;
const OPENING_TAG = /^\s*<([\w-]+)[\s>]/;
const CHANNEL = /^\s*<channel source="/;
const OUTPUT_END = /<\/(?:local-command-\w+|bash-std(?:out|err))>/g;
const INTERRUPT = /^\[Request interrupted by user[^\]\n]*\]\s*$/;
const CLIENT_OPENING = new RegExp(
  [
    /^Caveat: The messages below were generated/,
    /^(?:Stop|SubagentStop|TeammateIdle|TaskCompleted) hook feedback:\n/,
    /^Another Claude session sent a message[^\n]*:\s*</,
    /^\[SYSTEM NOTIFICATION\b/,
    /^Unknown (?:skill|slash command): \S+$/,
    /^(?:Background agent "[^\n]*" was|\d+ background agents were) stopped by the user/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

/** `hasOtherText` says that another block of the line holds the prompt, so that none lies between two reminders here. */
export function partText(whole: string, label: Label, hasOtherText: boolean): { own: string; notes: string[] } {
  const notes: string[] = [];
  const isWrapped = whole.trimEnd().endsWith(`</${REMINDER}>`);
  if (hasOtherText && isWrapped && whole.trimStart().startsWith(`<${REMINDER}>`))
    return { own: '', notes: [whole.trim()] };

  let own = whole;
  for (let end = clientEnd(own, label); end > 0; end = clientEnd(own, label)) {
    notes.push(own.slice(0, end).replace(TERMINAL_CODE, '').trim());
    own = own.slice(end).trimStart();
  }
  const reminder = isWrapped ? own.indexOf(`\n<${REMINDER}>`) : -1;
  if (reminder !== -1) {
    notes.push(own.slice(reminder).trim());
    own = own.slice(0, reminder).trimEnd();
  }
  if (INTERRUPT.test(own) || (label !== 'typed' && CLIENT_OPENING.test(own)))
    return { own: '', notes: [...notes, own] };
  return { own, notes };
}

export function startsWithTag(text: string): boolean {
  return OPENING_TAG.test(text);
}

/** Where the client's text at the start ends; 0 if there is none. The client closes every tag that it opens. */
function clientEnd(text: string, label: Label): number {
  const tag = OPENING_TAG.exec(text)?.[1];
  if (!tag) return 0;
  const closing = `</${tag}>`;
  const last = text.lastIndexOf(closing);
  if (last === -1) return 0;
  // Output and files can hold a closing tag, but the client's own comes after theirs.
  const end = last + closing.length;
  if (tag === REMINDER) return reminderEnd(text) ?? end;
  if (CONTEXT.test(tag)) return end;
  if (OUTPUT.test(tag)) {
    const { index, 0: found } = [...text.matchAll(OUTPUT_END)].at(-1)!;
    return /\S/.test(text.slice(index + found.length)) ? 0 : text.length;
  }
  if (label === 'typed' || !(EVENT.test(tag) || CHANNEL.test(text))) return 0;
  return label === 'human' ? end : text.length;
}

/**
 * A prompt can lie between two reminders, so the last closing tag may be too far. The end is the first one after
 * which no closing tag lacks its opening one. The client's own ends a line.
 */
function reminderEnd(text: string): number | undefined {
  let depth = 0;
  let lowest = Infinity;
  let end: number | undefined;
  for (const { index, 0: tag } of text.matchAll(/<system-reminder>|<\/system-reminder>(?=[ \t]*(?:$|<system-))/gm)) {
    if (tag[1] !== '/') depth++;
    else if (--depth < lowest) {
      lowest = depth;
      end = index + tag.length;
    }
  }
  return end;
}
