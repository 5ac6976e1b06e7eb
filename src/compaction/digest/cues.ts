// Phrases that make a sentence likelier or less likely to be quoted. They decide no heading, so a wrong cue misleads nobody.

export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

/** A cause, a choice, a dead end or something left open. */
export const TELLING = anyOf(
  /\b(?:root cause|because|since|caused|due to|turns out|that's why|which (?:is why|means|explains)|so (?:that|I|we|it|the))\b/,
  /\b(?:issue|problem|bug|cause|culprit|reason|fix|failure|catch)s?(?: here)?(?::| (?:is|was|are|were)\b)/,
  /\b(?:found (?:it|the|that|a)|confirm(?:s|ed)|discovered|was wrong|my mistake|actually|instead|rather than|no longer)\b/,
  /\b(?:ruled? out|red herring|false (?:positive|alarm)|dead end|not the|unrelated|pre-?existing|reverted|fail(?:s|ed))\b/,
  /\b(?:decided|decisions?|chose|going with|I'd (?:go|lean|say)|suggest|recommend\w*|trade-?off|deliberately|intentional\w*|skipp(?:ed|ing)|deferred)\b/,
  /\b(?:next steps?|follow-?ups?|remaining|still|not yet|untested|uncommitted|must|cannot)\b|\b(?:ca|does|did|is|has|have|wo)n't\b/,
  /\b(?:parce qu|car |puisqu|problème|au lieu|porque|causa|weil |Ursache|причин)/,
  /原因|理由|ため|ので|問題|代わり|未[対実完確]|因为|由于|导致|根因|问题|改为|尚未|원인|때문|문제|대신/,
);
export const SPECIFIC = /`[^`]+`|\b\w+[._/]\w\w+|[a-z][A-Z]|\b\d+/g;
export const OPENER =
  /^(?:(?:good|great|perfect|excellent|ok(?:ay)?|right|ah|aha|hmm|i see|interesting|wait|got it|done|all done|you're (?:absolutely )?right|good (?:catch|point|question|call))(?:[,.!:]| [—–-]) +)+/i;
export const INTENT =
  /^(?:(?:now|next|first|then|finally|also|so),? )*(?:let me|let's|i'll|i will|i'm going to|i (?:also |still )?(?:need|want) to|time to|je vais)\b|^(?:now|next),? (?!the \w+ (?:is|are)\b|it\b|that\b)|(?:し|み|べ)ます[。：:]?$|^(?:现在)?让我/i;
export const GIVES_GROUNDS = /\b(?:because|since|instead|rather than)\b|原因|理由|ため|ので|因为|由于|根因|원인|때문/;
export const POINTS_AT_OPTIONS = /\b(?:these|those|them|which|all|any|ones?|lequel|ces)\b|どれ|どちら|これら|哪|这些/i;
export const LOOKING = /\b(?:check|look|read|see|verify|run|find|search|explore|examine|understand|start)\b/i;
export const ON_ITSELF = /^(?:now )?I(?: now)? (?:have|understand)\b|\breminder\b|^Based on my\b/i;
export const ASKS =
  /[?？][\s*_)"]*$|^(?:would you like|want me to|let me know|say the word|tell me|if you(?:'d)? (?:want|like|prefer))|(?:[まで]すか|ょうか|[吗嗎呢]|까요)[。.]?$/i;
export const COMPLAINT =
  /\b(?:still|(?:does|did|is)(?:n['’]?t| not) (?:work|help|fix)\w*|not working|broken?|happened again|same (?:error|problem))\b/i;
/** Code copies the user's words, so another writer's account of them is not repeated. */
export const ON_THE_USER = /\buser messages\b|^(?:\d+\. )?(?:primary request|(?:the )?user\b)/i;
