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

/** A comment in a file must not turn the scan off, and the rule for private keys sees only whole, plain ones. */
const RULES = rules.filter(({ meta }) => !/-(filter-comments|privatekey)$/.test(meta.id));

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
    /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
    /(?<=AccountKey=)[A-Za-z0-9+/]{86}==/, // Azure Storage
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'g',
);

/** In no order, and they may overlap. None holds a line break. */
export function secretSpans(original: string): Span[] {
  // Inside a JSON string, the letter of `\n` would pass for the start of the token after it.
  const text = original.replace(/\\[nrt/]/g, (escape) => (escape === '\\/' ? '//' : '  '));
  const spans = privateKeySpans(text);
  for (const { 0: token, index } of text.matchAll(OTHER_TOKENS)) spans.push([index, index + token.length]);
  const context = {
    createTranslator: () => (id: string, data: Record<string, string>) => ({ id, data }),
    report: (report: Report) => spans.push(...secretPart(text, report)),
  } as unknown as Parameters<Rule['create']>[0];
  // The name turns on the rule for npm's `_authToken`.
  const source = { content: text, filePath: '.npmrc', ext: '' } as Source;
  for (const rule of RULES) void rule.create(context, { enableIDScanRule: true }).file?.(source);
  return spans;
}

/** Some rules give the right length from the wrong place, and some take in the code around a URL. */
function secretPart(text: string, { message: { id, data }, range: [start, end] }: Report): Span[] {
  const spanOf = (value: string | undefined): Span[] => {
    const at = value ? text.indexOf(value, start) : -1;
    return at < 0 ? [] : [[at, at + value!.length]];
  };
  if (id === 'AWSAccountID') return [];
  if (id === 'AWSSecretAccessKey') return spanOf(data.KEY);
  if (id === 'Npmrc_authToken') return spanOf(/^["']?([\w+/=-]{20,})/.exec(data.TOKEN!)?.[1]);
  const [, login, user, password] = /\/\/(([^:/]+):([^@]+))@/.exec(text.slice(start, end)) ?? [];
  if (!login) return [[start, end]];
  // As in postgres:postgres, which is a default and no secret.
  return user === password ? [] : spanOf(login);
}
