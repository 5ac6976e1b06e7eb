// What the opening of a prompt says about the work. The word lists are English; other languages give no signal.

const REVIEW = /^\W*(?:(?:please|now|can you|could you|let's|(?:do|run) an? (?:\w+ )?)\s*)*(?:[\w:-]*review|audit)\b/i;
const FAULT =
  /\b(?:(?:doesn|didn|isn|aren|won)['’]?t (?:work|load|run|start|build|pass)|not working|still (?:fail|see|get|does|is|not|the same)|broken?|fail(?:s|ed|ing)|crash(?:es|ed|ing)?|happened again)|^(?:fatal|error|panic|traceback)\b|\b\w*(?:error|exception|fatal): /im;
/** Too common to report a fault, but enough to show that an open one is still the subject. */
const TROUBLE = /\b(?:errors?|issues?|bugs?|problems?|wrong|stuck|still|happen\w*|caus\w+|sure|same)\b/i;
/** Praise counts only as the opening, and "commit" only as a request: both turn up in complaints too. */
const SATISFIED =
  /\b(?:works|worked|(?:to|now) work(?:ing)?|working now|fixed|solved)\b|^\W*(?:\w+\W+){0,2}(?:thanks?|great|perfect|good|nice|awesome|excellent|cool)\b|(?:^|[.,!] |\b(?:please|let['’]?s|now|and|you|we) )(?:commit|merge|ship|push)\b/i;
const OBJECTS = /\b(?:but|not|no|still|before|used to)\b|n['’]t\b/i;
const NEW_TASK =
  /^\W*(?:(?:ok(?:ay)?|now|thanks|great)\W+)*(?:(?:a |an )?(?:new|different|separate|unrelated|another) (?:task|topic|question|problem|thing)|unrelated\b|separately\b|switching (?:gears|topics|to)|on another note|moving on|something (?:else|different))/i;
const REFERS_BACK =
  /\b(?:it|its|this|that|these|those|them|they|also|too|again|still|same|above|instead|yes|no|but|continue|rest|your?|commit|push|pr|tests?|changes?|review|fix(?:es)? \d)\b/i;
const FILLER = new Set(
  `about after before could does every from have here into just like make more need only other please should some than
  then there what when where which while will with would write`.split(/\s+/),
);
/** Fewer words than this say too little to call a task unrelated. */
const MIN_TOPIC_WORDS = 4;
const STEM_LENGTH = 5;

export function asksForReview(prompt: string): boolean {
  return REVIEW.test(prompt);
}

export function reportsFault(prompt: string): boolean {
  return FAULT.test(prompt);
}

export function acceptsFix(prompt: string): boolean {
  return SATISFIED.test(prompt) && !OBJECTS.test(prompt) && !reportsFault(prompt);
}

export function dwellsOnFault(prompt: string): boolean {
  return TROUBLE.test(prompt);
}

/** The words that a task has used so far, in its prompts, answers and file names. */
export class Topic {
  private readonly stems = new Set<string>();

  add(text: string): void {
    for (const stem of stemsOf(text)) this.stems.add(stem);
  }

  /** After a mere answer, new words are usually a follow-up, so they count only once a task is finished. */
  isLeftBy(prompt: string, isFinished: boolean): boolean {
    if (this.stems.size === 0) return false;
    if (NEW_TASK.test(prompt)) return true;
    const stems = new Set(stemsOf(prompt));
    if (
      !isFinished ||
      stems.size < MIN_TOPIC_WORDS ||
      REFERS_BACK.test(prompt.replace(/\b(?:can|could|would) you\b/gi, ''))
    )
      return false;
    return ![...stems].some((stem) => this.stems.has(stem));
  }
}

function stemsOf(text: string): string[] {
  const words = (text.match(/[A-Z]?[a-z]{3,}/g) ?? []).map((word) => word.toLowerCase());
  return words
    .filter((word) => word.length > 3 && !FILLER.has(word))
    .map((word) => word.replace(/s$/, '').slice(0, STEM_LENGTH));
}
