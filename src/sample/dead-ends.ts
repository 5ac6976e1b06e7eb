// The sample's bug hunt begins: three theories that the evidence rules out.

import * as output from './sample-output';
import type { Simulation } from './simulation';
import type { Workspace } from './sample-tools';

export function chaseClockSkew(chat: Simulation, tools: Workspace): void {
  chat.prompt(
    'Why do people get signed out? It happens after about an hour, but only sometimes. Sessions should last 30 days. ' +
      "Yesterday's production logs are in logs/. Find the cause, and don't make the tokens live longer.",
  );
  chat.reply("I'll start with how a session is kept alive.", tools.glob(), tools.read('package.json'));
  chat.reply('', tools.grep('refresh|signOut'));
  chat.reply('', tools.read('src/auth/session.ts'), tools.read('src/api/client.ts'));
  chat.reply(
    'The client signs out in one place only: when `/auth/refresh` fails. Next, the server side.',
    tools.read('server/auth/routes.ts'),
    tools.read('server/auth/tokens.ts'),
  );
  chat.reply('Do the tests know about it?', tools.bash('npm test', output.testRun({}, 'all')));
  chat.reply(
    'They pass, and none covers a refresh. What changed lately?',
    tools.bash('git log --oneline -7', output.history()),
  );
  chat.reply('', tools.bash('grep WARN logs/api.log | head -260', output.warnings(260)));
  chat.reply(
    'Each sign-out is `ERR_JWT_EXPIRED` and then `invalid_grant`, often on different hosts. ' +
      'With only 5 seconds of tolerance, a drifting clock could do that.',
    tools.grep('CLOCK_TOLERANCE|ACCESS_TTL'),
  );
  chat.reply('', tools.bash('head -330 logs/ntp.log', output.clockOffsets(330)));
  chat.reply(
    'The clocks look close. If skew were the cause, the rejected tokens would be just seconds from their expiry.',
    tools.bash('grep past_expiry logs/token-audit.log | head -240', output.tokenAges(240)),
  );
  chat.reply(
    '',
    tools.bash("grep -o 'offset_ms=[-0-9]*' logs/ntp.log | cut -d= -f2 | sort -n | sed -n '1p;$p'", '-60\n212'),
  );
  chat.reply(
    '',
    tools.bash("grep -o 'past_expiry=[0-9]*' logs/token-audit.log | cut -d= -f2 | sort -n | head -1", '60'),
  );
  chat.reply(`**Drifting clocks are ruled out.**

- The worst offset on any host was 212 ms, and \`CLOCK_TOLERANCE_SECONDS\` allows 5 s (\`server/auth/tokens.ts:5\`).
- Every rejected access token was at least a minute past its expiry, so those 401s are correct.

The hour is just \`ACCESS_TTL_SECONDS = 3600\`. The real fault is the next step: \`POST /auth/refresh\` answers \`invalid_grant\`, and \`src/auth/session.ts:13\` signs the user out. Do the reports have anything in common, such as a browser or a network?`);
}

export function chaseCookiesAndProxy(chat: Simulation, tools: Workspace): void {
  chat.prompt('Support says most reports are from Safari. Could it be the cookie flags? We also moved behind nginx.');
  chat.reply(
    'A missing cookie would give exactly `invalid_grant`. Cookies first.',
    tools.read('server/auth/cookies.ts'),
  );
  chat.reply(
    '`SameSite=Strict` withholds the cookie on a request from another site. Did the failed refreshes carry it?',
    tools.bash('grep status=401 logs/refresh-headers.log | head -140', output.refreshCookies(140)),
  );
  chat.reply(
    'All of them did. Safari is still the most common, so I want the base rate.',
    tools.bash(
      'column -t logs/sessions-by-browser.tsv',
      'browser  sessions  signed_out  rate\nSafari   2210      84          3.8%\nChrome   790       31          3.9%\nFirefox  680       25          3.7%',
    ),
  );
  chat.reply('', tools.bash('cat logs/browser-tests.log', output.browserTests()));
  chat.reply('The rate is the same in every browser. On to the proxy.', tools.read('deploy/nginx.conf'));
  chat.reply(
    '`proxy_next_upstream … non_idempotent` lets nginx send a POST twice after a timeout. That is a good suspect.',
    tools.bash("grep 'auth/refresh.* 401 ' logs/nginx-access.log | head -140", output.proxyLog(140)),
  );
  chat.reply(
    '',
    tools.bash("grep -o 'tries=[0-9]*' logs/nginx-access.log | sort | uniq -c", '  91844 tries=1'),
    tools.bash('wc -l logs/nginx-error.log', '0 logs/nginx-error.log'),
  );
  chat.reply(`**Cookies and nginx are ruled out.**

| Theory | Evidence against it |
|---|---|
| Cookie flags | All 140 failed refreshes that I looked at carried \`rota_refresh\` |
| Safari | 3.8% of its sessions, against 3.9% in Chrome. It is just your most used browser |
| nginx retries | \`tries=1\` on all 91,844 requests, and no timeout |

\`non_idempotent\` in \`deploy/nginx.conf:14\` is risky and worth removing some day, but it never fired.

So the server receives a refresh token and turns it down. **What were people doing just before?**`);
}
