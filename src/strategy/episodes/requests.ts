// What the shape of a prompt shows, in any language.

import { namesNewTask } from '../work/prompt-cues';

/** Scripts that leave no spaces, in which two characters say about as much as a word. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー]`;
const WORD = new RegExp(String.raw`${UNSPACED}{2}|[\p{L}\p{N}][\p{L}\p{M}\p{N}'’]*`, 'gu');
const STEM = /[\p{sc=Han}\p{sc=Katakana}\p{sc=Hangul}]{2}|\p{L}\p{Ll}{4,}/gu;
/** A shell's prompt, a runner's mark, a field of a log, a time of day, a place in a file, a statement or a table. */
const PASTED = /^[❯$>{[✓✗]|^(?:---|===) \w|\w=[\w"]|\d:\d\d:\d\d|\.\w+:\d+:|[;{}]$|[│┃]| \| /mu;
const LEAST_WORDS = 5;
const STEM_LENGTH = 5;
const ENDING_LENGTH = 300;

export function wordCount(text: string): number {
  return text.match(WORD)?.length ?? 0;
}

/** Such as `/login`, `/review 12` or `!ls`. */
export function isCommand(prompt: string): boolean {
  return /^(?:\/[\w:-]+(?:\s|$)|!\w)/.test(prompt);
}

/** Too short to ask for anything new: "yes", "go on", "option 3". A command that the model answers is a request. */
export function isBare(prompt: string): boolean {
  return !isCommand(prompt) && wordCount(prompt) < LEAST_WORDS && !namesNewTask(prompt);
}

/** The beginnings of the longer words, which are those that carry a subject. */
export function stemsOf(text: string): string[] {
  return (text.match(STEM) ?? []).map((stem) => stem.slice(0, STEM_LENGTH).toLowerCase());
}

/** It holds something that a program printed. */
export function isPasted(text: string): boolean {
  return PASTED.test(text);
}

/** It ends on a question, or on one and a few words more. */
export function asks(text: string): boolean {
  return /[?？؟](?:\W|$)/.test(text.slice(-ENDING_LENGTH));
}
