// The English phrases by which a sentence shows what kind of statement it is.

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(`\\b(?:${patterns.map(({ source }) => source).join('|')})`, 'i');
}

export const CAUSE = anyOf(
  /root cause|because|caused by|due to|turns out|that's why|which (?:is why|means|explains)/,
  /the (?:real |actual |only )?(?:issue|problem|bug|cause|culprit|reason|fix|failure)s?(?: here)?(?::| (?:is|was|are|were)\b)/,
  /found (?:it|the|that|a)\b|confirm(?:s|ed)|real bug|fixed by|discovered/,
  /I (?:was|had it) (?:wrong|backwards?)|my mistake/,
);

export const RULED_OUT = anyOf(
  /ruled? out|red herring|false (?:positive|alarm)|dead end|no (?:effect|difference)|still fail/,
  /(?:not|isn't|wasn't) (?:the|an?) (?:real |actual )?(?:cause|problem|issue|bug|culprit|regression|concern)/,
  /(?:un|not )related to|not caused by|nothing to do with|pre-?existing/,
  /(?:did|does|wo|would)(?:n't| not) (?:work|help|fix|matter|reproduce|actually)/,
  /(?:not|isn't) (?:actually |really )?(?:needed|necessary|worth|possible|viable|feasible)\b|(?:can't|cannot) (?:use|rely)/,
  /was (?:wrong|incorrect|a mistake)/,
  /(?:^|I |I've )reverted|(?:is|are|looks?) (?:actually )?(?:fine|correct), (?:so|but)/,
);

export const DECIDED = anyOf(
  /(?:decided|decisions?|chose|opted|going with|I'd go with|recommend(?:ed|ations?)?|trade-?off)\b/,
  /deliberately|intentionally|on purpose|(?:best|right|simplest|cleanest) (?:approach|fix|option|way)\b/,
);

export const OPEN = anyOf(
  /next steps?|follow-?ups?|left to do|open questions?|pending tasks|remaining (?:work|task|item|issue)/,
  /still (?:needs?|open|to do|missing|pending)|not yet|(?:have|has)(?:n't| not) (?:yet|been)/,
  /untested|unverified|uncommitted|not (?:committed|pushed|verified|tested)/,
);

export const OBSERVED =
  /\b(?:is|are|was|were|has|have|uses?|returns?|needs?|fails?|failed|only|never|already|missing|cannot|\w+n't)\b/i;
export const SPECIFIC = /`[^`]+`|\b\w+[._/]\w\w+|[a-z][A-Z]|\b\d+/g;
export const OPENER =
  /^(?:(?:good|great|perfect|excellent|ok(?:ay)?|right|ah|aha|hmm|i see|interesting|wait|actually|got it|done|all done|you're (?:absolutely )?right|good (?:catch|point|question|call))(?:[,.!:]| [—–-]) +)+/i;
export const INTENT =
  /^(?:(?:now|next|first|then|finally|also|so),? )*(?:let me|let's|i'll|i will|i'm going to|i (?:also |still )?(?:need|want) to|time to)\b|^(?:now|next),? (?!the \w+ (?:is|are)\b|it\b|that\b|i (?:see|understand|can see) (?:that|why)\b)|^[A-Z][a-z]+ing (?:the|it|both|a|with|to)\b/i;
export const TRAILING_INTENT = /(?:[,;]| [—–-]| so) (?:so |now )?(?:let me|let's)\b.*/i;
export const ON_ITSELF = /^(?:now )?I(?:'ve| now| have| can see| see| understand)\b|\breminder\b|^Based on my\b/i;
export const OTHER_SCRIPT = /(?!\p{sc=Latin})\p{L}/u;
export const OFFER =
  /^(?:would you like|want me to|d(?:o|id) you want|should i|shall i|let me know|if you(?:'d)? (?:want|like)|anything else)/i;
/** Code copies the user's words, so another writer's account of them is not repeated. */
export const ON_THE_USER = /\buser messages\b|^(?:\d+\. )?(?:primary request|(?:the )?user\b)/i;
