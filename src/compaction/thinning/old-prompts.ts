// Which of the user's old prompts stay: the newest, and every sentence that lays down a rule. None is reworded.

import type { Turn } from '../../conversation/turn';
import { anyOf } from '../digest/cues';
import { wordsOf } from '../text/passages';
import { bothEnds } from '../text/quoting';

/** Characters. Rules that say they last have far more room than any recorded conversation fills. */
const ROOM = { newest: 3_500, lasting: 30_000, other: 3_500 };
const LABEL_LENGTH = 20;
const EXCERPT_LABEL_LENGTH = 80;
const NEWEST_WHOLE_LENGTH = 1_200;
const NEWEST_EXCERPT_LENGTH = 500;
const RULE_WHOLE_LENGTH = 400;
const SENTENCE_LENGTH = 400;
/** In a longer prompt only the ends are the user's own, and the middle was pasted. */
const SEARCHED_LENGTH = 8_000;
/** A passing instruction is looked for only in a prompt that is likely to have been typed. */
const TYPED_LENGTH = 1_200;

/** Fences, quotations, tables and the lines of a log. */
const PASTED = /```[^]*?```|^[ \t]*[>|].*|^.{0,12}\d\d:\d\d:\d\d.*/gm;
const SENTENCE = /(?:[^.!?。！？\n]|[.!?](?=\S))+[.!?。！？]?/g;
/** It says that it holds beyond the task at hand. */
const LASTING = anyOf(
  /(?:^|[,:;*-] ?|\b(?:and|but|please|you|we|should|must|to) )(?:always|never)\b(?! ?(?:mind|(?!embed)\w\w+[^e]ed\b|\w+[^s]s\b))/,
  /^(?:[*-] |(?:and|also|please),? )*(?:do not|don['’]?t)\b(?!.*\b(?:yet|now|worry|know|think)\b)/,
  /\b(?:from (?:now|here) on|going forward|in (?:the )?future|for the rest of|(?:every time|whenever) you|at all times)\b/,
  /\b(?:remember|keep in mind|under no circumstances|off.limits|must not|(?:do not|don['’]?t) ever)\b|\b(?:rules?|important):/,
  /\b(?:toujours|jamais|désormais|dorénavant|siempre|nunca|sempre|a partir de a\w+|immer|niemals|ab (?:jetzt|sofort))\b/,
  /всегда|никогда|впредь|常に|必ず|絶対|今後|禁止|总是|始终|永远|以后|务必|一律|항상|절대|앞으로/,
);
/** It takes a rule back. Without it, the rule would seem to hold still. */
const LIFTING = anyOf(
  /\byou (?:may|can) (?:now\b|.{1,60} (?:again|after all)\b)|\bno longer (?:need|appl|ha(?:ve|s) to|holds?\b|off.limits)/,
  /\b(?:forget|ignore|scratch|drop|never ?mind) (?:that|the|my|what I)\b.{0,40}\b(?:rule|said|instruction)/,
  /\bchanged my mind\b|\b(?:fine|ok(?:ay)?|allowed) (?:now|again|after all)\b/,
);
/** Other questions lay down nothing. */
const POLITE = /^(?:please,? )?(?:can|could|would|will) (?:you|we)\b/i;
/** It forbids or prefers something, perhaps only for the moment. */
const RULING = anyOf(
  /(?:^|[,:;*-] |\b(?:and|but|please|so) )(?:do not|don['’]?t|avoid|only|use|keep|stop|stick to|leave|make sure)\b|^no \w/,
  /\b(?:must|should(?: not|n['’]?t)|prefer|not allowed|ne \S+ pas|utilise|no uses|não|nicht|keine?n?)\b/,
  /(?:^| )не |нельзя|ないで|しないこと|使って|不要|不能|必须|请用|지 ?마|말고/,
);

interface Rule {
  isLasting: boolean;
  /** Its sentences, or the whole of a short prompt. */
  text: string;
}

/** A reader of the conversation, so that each prompt is searched once. */
export class OldPrompts {
  private readonly words = new Map<Turn, string>();
  private readonly rules = new Map<string, Rule | undefined>();

  /** The same string each time, which makes its rule quick to look up. */
  wordsOf(prompt: Turn): string {
    if (!this.words.has(prompt)) this.words.set(prompt, wordsOf(prompt));
    return this.words.get(prompt)!;
  }

  /** For each prompt, oldest first: itself, an excerpt, or nothing. */
  thin(prompts: readonly string[]): (string | undefined)[] {
    const left = { ...ROOM };
    const said = new Set<string>();
    const take = (room: keyof typeof ROOM, words: string, text: string): string | undefined =>
      (left[room] -= text.length + (text === words ? LABEL_LENGTH : EXCERPT_LABEL_LENGTH)) >= 0 ? text : undefined;
    return prompts
      .toReversed()
      .map((words) => {
        const rule = this.ruleIn(words);
        const isWhole = words.length <= NEWEST_WHOLE_LENGTH;
        let text: string | undefined;
        if (left.newest > 0 && (isWhole || !rule))
          text = take('newest', words, isWhole ? words : bothEnds(words, NEWEST_EXCERPT_LENGTH));
        if (!rule || said.has(rule.text)) return text;
        said.add(rule.text);
        return text ?? take(rule.isLasting ? 'lasting' : 'other', words, rule.text);
      })
      .toReversed();
  }

  private ruleIn(words: string): Rule | undefined {
    if (!this.rules.has(words)) this.rules.set(words, findRule(words));
    return this.rules.get(words);
  }
}

function findRule(words: string): Rule | undefined {
  const own = words.length > SEARCHED_LENGTH ? bothEnds(words, SEARCHED_LENGTH / 4) : words;
  const sentences = (own.replace(PASTED, '\n').match(SENTENCE) ?? [])
    .map((sentence) => sentence.trim())
    .filter((sentence) => sentence.length <= SENTENCE_LENGTH && (!/[?？]$/.test(sentence) || POLITE.test(sentence)));
  const lasting = sentences.filter((sentence) => LASTING.test(sentence) || LIFTING.test(sentence));
  const found = sentences.filter(
    (each) => lasting.includes(each) || (words.length <= TYPED_LENGTH && RULING.test(each)),
  );
  if (found.length === 0) return undefined;
  return { isLasting: lasting.length > 0, text: words.length <= RULE_WHOLE_LENGTH ? words : found.join('\n[…]\n') };
}
