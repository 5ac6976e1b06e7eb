// The sample's bulky command output, made by code so that its source stays small.

import { createHash } from 'node:crypto';

const MORNING = Date.UTC(2026, 10, 17, 8);
const PATHS = ['/api/shifts', '/api/swaps', '/api/notices', '/api/me', '/api/teams', '/api/leave'];
const BROWSERS = ['Safari/18.1', 'Safari/18.1', 'Safari/17.6', 'Chrome/131', 'Firefox/133'];
const SUITES = ['shifts', 'swaps', 'notices', 'leave', 'teams', 'holidays', 'exports', 'invites'];
const BEHAVIOURS = [
  'lists only the current team',
  'pages by cursor',
  'rejects an unknown id',
  'needs an access token',
  'keeps times in the team time zone',
  'records who made a change',
  'is hidden from a removed member',
  'survives a repeated submit',
];

/** The same seed always gives the same digits. */
function hex(seed: string | number, length: number): string {
  return createHash('sha256').update(String(seed)).digest('hex').slice(0, length);
}

function between(seed: string | number, low: number, high: number): number {
  return low + (parseInt(hex(seed, 6), 16) % (high - low + 1));
}

function pick(seed: string, choices: readonly string[]): string {
  return choices[between(seed, 0, choices.length - 1)]!;
}

function rows(count: number, row: (index: number) => string): string {
  return Array.from({ length: count }, (_, index) => row(index)).join('\n');
}

function time(milliseconds: number): string {
  return new Date(MORNING + milliseconds).toISOString();
}

function apiLine(at: number, user: number, request: string, status: number, error = ''): string {
  const where = `api-${between(at, 1, 2)} req=${hex(at, 8)} user=u${user}`;
  return `${time(at)} ${status === 200 ? 'INFO' : 'WARN'} ${where} ${request} ${status} ${between(at, 6, 48)}ms ${error}`.trim();
}

/** Only the failures, so that the successful refresh among them stays out of sight. */
export function warnings(count: number): string {
  const lines = incidents(count).split('\n');
  return lines
    .filter((line) => line.includes('WARN'))
    .slice(0, count)
    .join('\n');
}

/** All that a few signed-out users did in their last second. */
export function incidents(count: number): string {
  return rows(count, (incident) => {
    const at = incident * 412_337;
    const user = between(`user${incident}`, 100, 999);
    return [
      ...PATHS.slice(0, 3).map((path, n) => apiLine(at + n * 4, user, `GET ${path}`, 401, 'error=ERR_JWT_EXPIRED')),
      apiLine(at + 51, user, 'POST /auth/refresh', 200),
      ...[57, 62].map((delay) => apiLine(at + delay, user, 'POST /auth/refresh', 401, 'error=invalid_grant')),
      '--',
    ].join('\n');
  });
}

export function clockOffsets(count: number): string {
  return rows(count, (index) => {
    const offset = index === 41 ? 212 : between(`offset${index}`, -60, 90);
    const host = ['api-1', 'api-2', 'db-1'][index % 3];
    return `${time(Math.floor(index / 3) * 600_000)} ${host} stratum=2 offset_ms=${offset} jitter_ms=${between(index, 1, 9)}`;
  });
}

export function tokenAges(count: number): string {
  return rows(count, (index) => {
    const age = between(`age${index}`, 3_660, 52_000);
    return `u${between(`user${index}`, 100, 999)} issued_by=api-${between(index, 1, 2)} age=${age}s past_expiry=${age - 3_600}s`;
  });
}

export function refreshCookies(count: number): string {
  return rows(count, (index) => {
    const cookie = `rota_refresh=${hex(`cookie${index}`, 12)}…`;
    return `${time(index * 412_337)} ${pick(`browser${index}`, BROWSERS)} status=401 sec-fetch-site=same-origin cookie="${cookie}"`;
  });
}

export function proxyLog(count: number): string {
  return rows(count, (index) => {
    const request = `"POST /auth/refresh HTTP/2.0" 401 ${pick(`browser${index}`, BROWSERS)}`;
    const upstream = `upstream=api-${between(index, 1, 2)}:3000 tries=1 time=0.0${between(index, 11, 48)}`;
    return `192.0.2.${between(`ip${index}`, 2, 250)} [${time(index * 412_337 + 62)}] ${request} ${upstream} id=${hex(index, 8)}`;
  });
}

export function history(): string {
  const subjects = [
    'Serve the app through nginx',
    'Show notices on the dashboard',
    'Reload the dashboard when it becomes visible',
    'Set SameSite=Strict on the refresh cookie',
    'Lower the clock tolerance to 5 seconds',
    'Add a second API host',
    'Rotate refresh tokens',
  ];
  return subjects.map((subject) => `${hex(subject, 7)} ${subject}`).join('\n');
}

export function browserTests(): string {
  const flows = ['signs in', 'keeps the cookie over a reload', 'refreshes after expiry', 'follows a link from mail'];
  const lines = ['chromium', 'firefox', 'webkit'].flatMap((browser) =>
    flows.map((flow) => `  ✓ [${browser}] › e2e/session.spec.ts › ${flow} (${between(browser + flow, 410, 1_900)}ms)`),
  );
  return `Running ${lines.length} tests using 3 workers\n\n${lines.join('\n')}\n\n  ${lines.length} passed (14.2s)`;
}

export function slowQueries(count: number): string {
  return rows(count, (index) => {
    const query = `SELECT * FROM shifts WHERE member_id = 'u${100 + index}' AND starts_at >= '2026-10-01'`;
    return `${time(index * 191)} duration=${between(`slow${index}`, 184, 197)}ms rows=${between(index, 2, 23)} ${query}`;
  });
}

export function queryPlan(by: 'scan' | 'index'): string {
  return by === 'scan'
    ? 'Seq Scan on shifts (actual rows=18 loops=1)\n  Rows Removed by Filter: 1204311\nExecution Time: 191.204 ms'
    : 'Index Scan using shifts_by_member on shifts (actual rows=18 loops=1)\nExecution Time: 0.412 ms';
}

/** A CI log, in which each line names its job and its time. */
export function swapChecks(): string {
  const lines = testRun({}, 'all').split('\n');
  return [20, 22, 24]
    .flatMap((node) => [`node-${node}-pg-16`, `node-${node}-pg-17`])
    .flatMap((job) => lines.map((line, index) => `${job}\tnpm test\t${time(index * 37)} ${line}`))
    .join('\n');
}

/** A test's name, and its error if it fails. */
export type Verdicts = Record<string, string | undefined>;

export function testRun(race: Verdicts, scope: 'race' | 'all'): string {
  const others = (scope === 'all' ? SUITES : []).flatMap((suite) =>
    BEHAVIOURS.map((name) => ` ✓ test/${suite}.test.ts > ${name} ${between(suite + name, 2, 40)}ms`),
  );
  const file = 'test/refresh-race.test.ts';
  const own = Object.entries(race).map(([name, error]) => ` ${error ? '×' : '✓'} ${file} > ${name}`);
  const failures = Object.entries(race).flatMap(([name, error]) =>
    error ? ` FAIL  ${file} > ${name}\n${error}\n` : [],
  );
  const total = others.length + own.length;
  const failed = failures.length > 0 ? `${failures.length} failed | ` : '';
  const verdict = `      Tests  ${failed}${total - failures.length} passed (${total})`;
  return ['> vitest run', '', ...others, ...own, '', ...failures, verdict].join('\n');
}
