// Keeps the API key out of tool output and out of child processes.

export const REDACTED = '[redacted API key]';

/** A gateway's placeholder key, such as "none", is no secret and occurs in ordinary text. */
const MIN_SECRET_LENGTH = 8;

export function secretsOf(given: string[], env: NodeJS.ProcessEnv): string[] {
  const inherited = Object.keys(env).flatMap((name) =>
    /^ANTHROPIC_.*(KEY|TOKEN)$/i.test(name) ? (env[name] ?? []) : [],
  );
  return [...given, ...inherited].filter((secret) => secret.length >= MIN_SECRET_LENGTH);
}

export function redact(text: string, secrets: string[]): string {
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}

export function holdsAny(text: string | null | undefined, secrets: string[]): boolean {
  return secrets.some((secret) => text?.includes(secret));
}

/** Holds back the end of a chunk while it could be the start of a secret. */
export async function* redactChunks(chunks: AsyncIterable<string>, secrets: string[]): AsyncGenerator<string> {
  const longest = Math.max(0, ...secrets.map((secret) => secret.length));
  let held = '';
  for await (const chunk of chunks) {
    const text = redact(held + chunk, secrets);
    let end = Math.max(0, text.length - longest);
    while (end < text.length && !secrets.some((secret) => secret.startsWith(text.slice(end)))) end++;
    held = text.slice(end);
    if (end > 0) yield text.slice(0, end);
  }
  if (held) yield held;
}

export function childEnvironment(env: NodeJS.ProcessEnv, secrets: string[]): NodeJS.ProcessEnv {
  // The editor sets ELECTRON_RUN_AS_NODE for its extensions; it would break any Electron program that a command starts.
  const kept = Object.entries(env).filter(
    ([name, value]) => !/^(ANTHROPIC_|ELECTRON_RUN_AS_NODE$)/i.test(name) && !holdsAny(value, secrets),
  );
  return { ...Object.fromEntries(kept), NO_COLOR: '1', GIT_PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' };
}
