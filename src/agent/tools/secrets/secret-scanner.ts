// Finds well-known tokens in text, with secretlint's recommended rules and a few kinds that they lack.
// The rules are run without secretlint's engine, which is quadratic in its findings and keeps a record of every run.

import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { privateKeySpans, type Span } from './private-keys';

type Rule = (typeof rules)[number];
type Source = Parameters<NonNullable<ReturnType<Rule['create']>['file']>>[0];

interface Report {
  message: { id: string; data: Record<string, string> };
  range: [number, number];
}

/**
 * A comment in a file must not turn the scan off. The rule for private keys sees only whole, plain ones, and those for
 * URLs only a few schemes and characters.
 */
const RULES = rules.filter(
  ({ meta }) => !/-(filter-comments|privatekey|basicauth|database-connection-string)$/.test(meta.id),
);

const OTHER_TOKENS = new RegExp(
  `(?<![A-Za-z0-9])(?:${[
    /sk-ant-[a-z]{3,5}\d\d-[\w-]{32,}/, // Anthropic, of any kind
    /sk-(?:proj|svcacct|admin|or-v1)-[\w-]{40,}/, // OpenAI of any length, OpenRouter
    /[sr]k_(?:live|test)_[A-Za-z0-9]{24,}|whsec_[A-Za-z0-9]{32,}/, // Stripe
    /AIza[\w-]{35}(?![\w-])|GOCSPX-[\w-]{28}|ya29\.[\w-]{50,}/, // Google
    /gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w\w\.\w{9})?/, // GitLab
    /hf_[A-Za-z0-9]{34}(?![A-Za-z0-9])/, // Hugging Face
    /pypi-AgE[\w-]{50,}|dckr_pat_[\w-]{27,}/, // PyPI, Docker Hub
    /do[opr]_v1_[a-f0-9]{64}|hvs\.[\w-]{90,}/, // DigitalOcean, Vault
    /gsk_[A-Za-z0-9]{52}|xai-[A-Za-z0-9]{80}|sb_secret_[\w-]{31,}/, // Groq, xAI, Supabase
    /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
    /(?<=AccountKey=)[A-Za-z0-9+/]{86}==/, // Azure Storage
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

/** secretlint misses a key that ends in `/` or `+`, and a session's token. */
const AWS_VALUE = /(?:secret_?access_?key|session_?token)["']? *[:=] *["']?((?=[a-z/+]*\d)[a-z\d/+]{40,}=*)/gi;
/** A JSON Web Token is of no use without its signature, and its claims are what a login is debugged by. */
const JWT_SIGNATURE = /\.(?<=[\w-]{12}\.)(?:ey[JA]|ew[ok0])[\w-]{4,}\.([\w-]{32,})/g;
const URL_LOGIN = /\w:\/{2,4}(([^\s:/?#@"'`]{0,200}):([^\s/@"'`]{4,500}))(?=@(?!sha256:))/g;
/** A variable, a format, a port before a query, or the word that an example uses. */
const NO_PASSWORD =
  /^(\$|%[a-z_(]{2}|\*+$|\d+[?#,;])|[<{]|^((my|your|db|test)[-_]?)?(pass(word|wd)?|secret|token|example|changeme)$/i;
const EXAMPLE_TOKEN = /x{8}|X{8}|[-_](your|YOUR)[-_]/;
/** The letter that ends `\n` in a JSON string, or a colour in a log, would pass for the start of the token after it. */
const ESCAPE = /\\[nrt/]|\[[\d;]{1,20}m/g;
/** So would the end of `%20` in a URL. A password there keeps its own. */
const PERCENT_ESCAPE = /%[\da-f]{2}/gi;

/** In no order, and they may overlap. None holds a line break. */
export function secretSpans(original: string): Span[] {
  const unescaped = original.replace(ESCAPE, (escape) => (escape === '\\/' ? '//' : ' '.repeat(escape.length)));
  const text = unescaped.replace(PERCENT_ESCAPE, '   ');
  const spans: Span[] = [];
  for (const match of text.matchAll(OTHER_TOKENS)) spans.push(endOf(match, match[0]));
  for (const pattern of [AWS_VALUE, JWT_SIGNATURE])
    for (const match of text.matchAll(pattern)) spans.push(endOf(match, match[1]!));
  for (const match of unescaped.matchAll(URL_LOGIN)) {
    const [, login, user, password] = match;
    // As in postgres:postgres, which is a default and no secret.
    if (user !== password && !NO_PASSWORD.test(password!)) spans.push(endOf(match, login!));
  }
  const context = {
    createTranslator: () => (id: string, data: Record<string, string>) => ({ id, data }),
    report: (report: Report) => spans.push(...secretPart(text, report)),
  } as unknown as Parameters<Rule['create']>[0];
  // The name turns on the rule for npm's `_authToken`.
  const source = { content: text, filePath: '.npmrc', ext: '' } as Source;
  for (const rule of RULES) void rule.create(context, { enableIDScanRule: true }).file?.(source);
  return [...privateKeySpans(unescaped), ...spans.filter((span) => !EXAMPLE_TOKEN.test(text.slice(...span)))];
}

function endOf({ 0: whole, index }: RegExpExecArray, part: string): Span {
  return [index + whole.length - part.length, index + whole.length];
}

/** Some rules give the right length from the wrong place. */
function secretPart(text: string, { message: { id, data }, range: [start, end] }: Report): Span[] {
  const spanOf = (value: string | undefined): Span[] => {
    const at = value ? text.indexOf(value, start) : -1;
    return at < 0 ? [] : [[at, at + value!.length]];
  };
  if (id === 'AWSAccountID') return [];
  if (id === 'AWSSecretAccessKey') return spanOf(data.KEY);
  if (id === 'Npmrc_authToken') return spanOf(/^["']?([\w+/=-]{20,})/.exec(data.TOKEN!)?.[1]);
  return [[start, end]];
}
