// The sample's bug hunt ends: the race is found, reproduced, fixed and committed.

import * as output from './sample-output';
import { RACE_TEST } from './sample-project';
import type { SimulatedCall, Simulation } from './simulation';
import type { Workspace } from './sample-tools';

const SESSION = 'src/auth/session.ts';
const CLIENT = 'src/api/client.ts';
const TEST = 'test/refresh-race.test.ts';
const PARALLEL = 'parallel requests share one refresh';
const LATE = 'a late 401 reuses the new token';
const DROPPED = 'a dropped refresh can be tried again';
const TABS = 'two tabs take turns to refresh';
const SIGNED_OUT = `Error: Session expired\n ❯ refresh ${SESSION}\n ❯ api ${CLIENT}`;
const TWICE = `AssertionError: expected 2 to be 1\n ❯ ${TEST}:14:28`;
const STUCK = `AssertionError: promise rejected "TypeError: fetch failed" instead of resolving\n ❯ ${TEST}:20:31`;
const PASSING: output.Verdicts = { [PARALLEL]: undefined, [LATE]: undefined, [DROPPED]: undefined };

function test(tools: Workspace, verdicts: output.Verdicts, scope: 'race' | 'all' = 'race'): SimulatedCall {
  const all = { ...PASSING, ...verdicts };
  const command = scope === 'all' ? 'npm test' : 'npm test -- refresh-race';
  return tools.bash(command, output.testRun(all, scope), Object.values(all).some(Boolean));
}

/** Every test, once the race is fixed. */
export function fullTestRun(tools: Workspace): SimulatedCall {
  return test(tools, { [TABS]: undefined }, 'all');
}

export function fixRace(chat: Simulation, tools: Workspace): void {
  chat.prompt('Back from lunch, and it just happened to me: I opened the laptop with the dashboard showing.');
  chat.reply(
    'That helps: something runs when the page wakes.',
    tools.read('src/pages/dashboard.ts'),
    tools.read('server/auth/grants.ts'),
  );
  chat.reply(
    'The dashboard sends three requests at once, and a refresh token works only once. ' +
      'I filtered the log to warnings earlier, which would hide a refresh that succeeded.',
    tools.bash('grep -B4 invalid_grant logs/api.log | head -252', output.incidents(36)),
  );
  chat.reply(
    'There it is: three 401s, then three refreshes within 11 ms. The first wins and the second revokes the session. Is that every sign-out?',
    tools.bash('cut -f3 logs/revoked-families.tsv | sort | uniq -c', '    140 token_reused'),
  );
  chat.reply("All 140 of yesterday's. I'll reproduce it before I change anything.", tools.write(TEST, RACE_TEST));
  chat.reply('', test(tools, { [PARALLEL]: SIGNED_OUT, [LATE]: TWICE }));
  chat.reply(
    'Reproduced. Callers should share the refresh that is in flight.',
    tools.edit(
      SESSION,
      '/** Trades the refresh cookie for a new access token. */\nexport async function refresh()',
      `let inFlight: Promise<string> | undefined;

/** A refresh token works once, so callers share one exchange. */
export function refresh(): Promise<string> {
  inFlight ??= exchange().then((token) => {
    inFlight = undefined;
    return token;
  });
  return inFlight;
}

async function exchange()`,
    ),
  );
  chat.reply('', test(tools, { [LATE]: TWICE, [DROPPED]: STUCK }));
  chat.reply('The race is gone, but I broke retrying after a network error.', tools.read(SESSION));
  chat.reply(
    '`inFlight` is cleared only on success, so a rejected promise stays for good.',
    tools.edit(
      SESSION,
      'exchange().then((token) => {\n    inFlight = undefined;\n    return token;\n  });',
      'exchange().finally(() => (inFlight = undefined));',
    ),
  );
  chat.reply('', test(tools, { [LATE]: TWICE }));
  chat.reply(
    'One left: a slow request comes back with its 401 after the refresh has ended, and starts another.',
    tools.edit(
      CLIENT,
      '  let response = await send(path, currentToken(), init);\n' +
        '  if (response.status === 401) response = await send(path, await refresh(), init);',
      `  const sent = currentToken();
  let response = await send(path, sent, init);
  if (response.status === 401) {
    const token = currentToken() === sent ? await refresh() : currentToken();
    response = await send(path, token, init);
  }`,
    ),
  );
  chat.reply('', test(tools, {}));
  chat.reply('', test(tools, {}, 'all'));
  chat.reply(`Fixed. It was a **race between refreshes**.

1. When the laptop wakes, \`src/pages/dashboard.ts:6\` sends three requests with an expired access token.
2. Each gets a 401 and calls \`refresh()\` with the same cookie.
3. \`rotate()\` takes the second use for theft and revokes the session (\`server/auth/grants.ts:9\`).

Callers now share one exchange:

\`\`\`ts
inFlight ??= exchange().finally(() => (inFlight = undefined));
\`\`\`

A 401 that arrives late reuses the new token. All 67 tests pass, three of them new. This covers one tab; I have not tried two.`);
}

export function fixTabsAndCommit(chat: Simulation, tools: Workspace): void {
  chat.prompt(
    'Cover two tabs sending requests with an expired token too. Leave the reuse detection as it is. Then commit.',
  );
  const before = "test('a dropped refresh";
  chat.reply(
    'Tabs share the cookie but not `inFlight`. Test first.',
    tools.edit(
      TEST,
      before,
      `test('${TABS}', async () => {
  const server = await signedIn({ expired: true });
  const tabs = [await server.openTab(), await server.openTab()];
  await Promise.all(tabs.map((tab) => tab.api('/shifts')));
  expect(server.revokedFamilies).toEqual([]);
});

${before}`,
    ),
  );
  chat.reply('', test(tools, { [TABS]: SIGNED_OUT }));
  chat.reply(
    'The same race. With a Web Lock the second tab waits, and then sends the cookie that the first one received.',
    tools.edit(SESSION, 'exchange().finally', "navigator.locks.request('rota-refresh', exchange).finally"),
  );
  chat.reply('', test(tools, { [TABS]: undefined }));
  chat.reply('', tools.bash('npm run typecheck', '> tsc --noEmit'));
  chat.reply('', fullTestRun(tools));
  chat.reply('', tools.bash('git status --short', ` M ${CLIENT}\n M ${SESSION}\n?? ${TEST}`), tools.read(SESSION));
  chat.reply(
    '',
    tools.bash(
      'git add src test && git commit -m "Share one token refresh between requests and tabs"',
      '[main 4e1c9a7] Share one token refresh between requests and tabs\n 3 files changed, 43 insertions(+), 4 deletions(-)',
    ),
  );
  chat.reply(`Committed as \`4e1c9a7\`. All 68 tests and the type check pass.

- **One tab:** requests share the refresh in flight (\`${SESSION}:13\`).
- **Several tabs:** they take turns under the \`rota-refresh\` Web Lock.
- **Unchanged:** token lifetimes, and the reuse detection in \`server/auth/grants.ts\`.

I have not run this in a real browser. After the deploy, \`invalid_grant\` in \`logs/api.log\` should all but disappear.`);
}
