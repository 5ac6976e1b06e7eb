// The made-up app that the sample works on, as it is before the fix.

export const FILES: Readonly<Record<string, string>> = {
  'package.json': `{
  "name": "rota",
  "private": true,
  "type": "module",
  "scripts": {
    "dev": "vite",
    "test": "vitest run",
    "test:browser": "playwright test",
    "typecheck": "tsc --noEmit"
  },
  "dependencies": { "fastify": "^5.2.0", "jose": "^6.0.8", "preact": "^10.26.4" }
}`,

  'src/auth/session.ts': `import { navigate } from '../router';

let accessToken: string | undefined;

export function currentToken(): string | undefined {
  return accessToken;
}

/** Trades the refresh cookie for a new access token. */
export async function refresh(): Promise<string> {
  const response = await fetch('/auth/refresh', { method: 'POST', credentials: 'include' });
  if (!response.ok) {
    signOut('expired');
    throw new Error('Session expired');
  }
  const body = (await response.json()) as { accessToken: string };
  accessToken = body.accessToken;
  return accessToken;
}

export function signOut(reason: 'user' | 'expired'): void {
  accessToken = undefined;
  navigate('/login?reason=' + reason);
}`,

  'src/api/client.ts': `import { currentToken, refresh } from '../auth/session';
import { ApiError } from './errors';

function send(path: string, token: string | undefined, init?: RequestInit): Promise<Response> {
  const headers = new Headers(init?.headers);
  if (token) headers.set('Authorization', 'Bearer ' + token);
  return fetch('/api' + path, { ...init, headers });
}

export async function api<T>(path: string, init?: RequestInit): Promise<T> {
  let response = await send(path, currentToken(), init);
  if (response.status === 401) response = await send(path, await refresh(), init);
  if (!response.ok) throw new ApiError(response.status, await response.text());
  return (await response.json()) as T;
}`,

  'src/pages/dashboard.ts': `import { api } from '../api/client';
import type { Notice, Shift, Swap } from '../types';
import { dashboard } from './store';

async function load(): Promise<void> {
  const [shifts, swaps, notices] = await Promise.all([
    api<Shift[]>('/shifts'),
    api<Swap[]>('/swaps'),
    api<Notice[]>('/notices'),
  ]);
  dashboard.value = { shifts, swaps, notices };
}

export function mount(): () => void {
  const reload = () => document.visibilityState === 'visible' && void load();
  document.addEventListener('visibilitychange', reload);
  reload();
  return () => document.removeEventListener('visibilitychange', reload);
}`,

  'server/auth/tokens.ts': `import { jwtVerify, SignJWT } from 'jose';
import { signingKey } from '../config';

export const ACCESS_TTL_SECONDS = 3600;
export const CLOCK_TOLERANCE_SECONDS = 5;

export function issueAccessToken(userId: string): Promise<string> {
  return new SignJWT({ sub: userId })
    .setProtectedHeader({ alg: 'HS256' })
    .setIssuedAt()
    .setExpirationTime(ACCESS_TTL_SECONDS + 's')
    .sign(signingKey);
}

export async function verifyAccessToken(token: string): Promise<string> {
  const { payload } = await jwtVerify(token, signingKey, { clockTolerance: CLOCK_TOLERANCE_SECONDS });
  return payload.sub!;
}`,

  'server/auth/routes.ts': `import type { FastifyInstance } from 'fastify';
import { REFRESH_COOKIE, refreshCookieOptions } from './cookies';
import { rotate } from './grants';
import { issueAccessToken } from './tokens';

export function authRoutes(app: FastifyInstance): void {
  app.post('/auth/refresh', async (request, reply) => {
    const grant = await rotate(request.cookies[REFRESH_COOKIE]);
    if (!grant) return reply.code(401).send({ error: 'invalid_grant' });
    reply.setCookie(REFRESH_COOKIE, grant.token, refreshCookieOptions);
    return { accessToken: await issueAccessToken(grant.userId) };
  });
}`,

  'server/auth/cookies.ts': `export const REFRESH_COOKIE = 'rota_refresh';

export const refreshCookieOptions = {
  httpOnly: true,
  secure: true,
  sameSite: 'strict',
  path: '/auth',
  maxAge: 30 * 24 * 3600,
} as const;`,

  'server/auth/grants.ts': `import { randomUUID } from 'node:crypto';
import { db, type Grant } from '../db';

/** A refresh token works once. A second use looks like theft, so it revokes the whole family. */
export async function rotate(token: string | undefined): Promise<Grant | undefined> {
  const grant = token ? await db.grants.find(token) : undefined;
  if (!grant || grant.revoked) return undefined;
  if (!(await db.grants.markUsed(grant.token))) {
    await db.grants.revokeFamily(grant.family);
    return undefined;
  }
  return db.grants.insert({ token: randomUUID(), family: grant.family, userId: grant.userId });
}`,

  'deploy/nginx.conf': `upstream api {
  server api-1:3000 max_fails=3;
  server api-2:3000 max_fails=3;
  keepalive 32;
}

server {
  listen 443 ssl;
  server_name rota.example;

  location ~ ^/(api|auth)/ {
    proxy_pass http://api;
    proxy_read_timeout 10s;
    proxy_next_upstream error timeout non_idempotent;
    proxy_set_header X-Request-Id $request_id;
  }
}`,

  'server/exports/payroll.ts': `import { db, type Period } from '../db';

export async function payroll(teamId: string, period: Period): Promise<string> {
  const lines = ['member,hours'];
  for (const member of await db.members.ofTeam(teamId)) {
    // Unpaid breaks are already left out of a shift's hours.
    const shifts = await db.shifts.ofMember(member.id, period);
    lines.push(member.id + ',' + shifts.reduce((sum, shift) => sum + shift.hours, 0));
  }
  return lines.join('\\n');
}`,

  'server/auth/roles.ts': `import { Forbidden, type User } from '../http';

export function requireManager(user: User): void {
  if (user.manages.length === 0) throw new Forbidden();
}

export function requireManagerOf(user: User, teamId: string): void {
  if (!user.manages.includes(teamId)) throw new Forbidden();
}`,

  'CHANGELOG.md': `# Changes

## 2.7.0

- The dashboard shows notices, and reloads when you come back to it.`,
};

export const SWAPS_DIFF = `diff --git a/server/swaps/approve.ts b/server/swaps/approve.ts
new file mode 100644
--- /dev/null
+++ b/server/swaps/approve.ts
@@ -0,0 +1,11 @@
+import { requireManager } from '../auth/roles';
+import { db } from '../db';
+import type { User } from '../http';
+
+export async function approve(user: User, swapId: string): Promise<void> {
+  requireManager(user);
+  const swap = await db.swaps.findPending(swapId);
+  await db.shifts.assign(swap.offered, swap.taker);
+  await db.shifts.assign(swap.wanted, swap.giver);
+  await db.swaps.close(swap.id, user.id);
+}`;

export const RACE_TEST = `import { expect, test } from 'vitest';
import { api } from '../src/api/client';
import { signedIn } from './support/server';

test('parallel requests share one refresh', async () => {
  const server = await signedIn({ expired: true });
  await Promise.all([api('/shifts'), api('/swaps'), api('/notices')]);
  expect(server.refreshes).toBe(1);
});

test('a late 401 reuses the new token', async () => {
  const server = await signedIn({ expired: true, delay: { '/api/notices': 200 } });
  await Promise.all([api('/shifts'), api('/notices')]);
  expect(server.refreshes).toBe(1);
});

test('a dropped refresh can be tried again', async () => {
  await signedIn({ expired: true, dropFirstRefresh: true });
  await expect(api('/shifts')).rejects.toThrow('fetch failed');
  await expect(api('/shifts')).resolves.toEqual([]);
});`;
