// What a prompt says about the work. The word lists are English; other languages give no signal.

import { wordsOf } from '../../compaction/text/passages';
import type { PromptTurn } from '../../conversation/turn';
import { TITLE_LENGTH } from '../../recording';

const REVIEW = /^\W*(?:(?:please|now|can you|could you|let's|(?:do|run) an? (?:\w+ )?)\s*)*(?:[\w:-]*review|audit)\b/i;
const FAULT =
  /\b(?:(?:doesn|didn|isn|aren|won)['’]?t (?:work|load|run|start|build|pass)|not working|still (?:fail|see|get|does|is|not|the same)|broken?|fail(?:s|ed|ing)|crash(?:es|ed|ing)?|happened again)|^(?:fatal|error|panic|traceback)\b|\b\w*(?:error|exception|fatal): /im;
/** Praise counts only as the opening, and "commit" only as a request: both turn up in complaints too. */
const SATISFIED =
  /\b(?:works|worked|(?:to|now) work(?:ing)?|working now|fixed|solved)\b|^\W*(?:\w+\W+){0,2}(?:thanks?|great|perfect|good|nice|awesome|excellent|cool)\b|(?:^|[.,!] |\b(?:please|let['’]?s|now|and|you|we) )(?:commit|merge|ship|push)\b/i;
const OBJECTS = /\b(?:but|not|no|still|before|used to)\b|n['’]t\b/i;
/** "Another question" and "another thing" as often go on with the same work. */
const NEW_TASK =
  /^\W*(?:(?:ok(?:ay)?|now|thanks|great)\W+)*(?:(?:a |an )?(?:new|different|separate|unrelated) (?:task|topic|question|problem|thing)|another (?:task|topic)|unrelated\b|separately\b|switching (?:gears|topics|to)|on another note|moving on|something (?:else|different) ?[:,.])/i;
/** A plan or a ticket that is handed over speaks of failures that nobody has seen. */
const DOCUMENT = /^#{1,2} \S/m;
/** This bounds the work on one prompt. */
const LONGEST_PROMPT = 8_000;

/** What the user says, up to any document that they hand over. A head holds all of most prompts. */
export function promptText(turn: PromptTurn): string {
  const { title } = turn.event;
  const text = title.length < TITLE_LENGTH - 1 ? title : wordsOf(turn).slice(0, LONGEST_PROMPT);
  return text.slice(0, Math.max(TITLE_LENGTH, DOCUMENT.exec(text)?.index ?? Infinity));
}

export function asksForReview(prompt: string): boolean {
  return REVIEW.test(prompt);
}

export function reportsFault(prompt: string): boolean {
  return FAULT.test(prompt);
}

export function acceptsFix(prompt: string): boolean {
  return SATISFIED.test(prompt) && !OBJECTS.test(prompt) && !reportsFault(prompt);
}

export function announcesTask(prompt: string): boolean {
  return NEW_TASK.test(prompt);
}

/** It also says what the task is, as "moving on" alone does not. */
export function namesNewTask(prompt: string): boolean {
  return announcesTask(prompt) && /\p{L}/u.test(prompt.replace(NEW_TASK, ''));
}
