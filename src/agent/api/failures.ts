// What went wrong with a request, in words that name the cause and the next step.

import { APIConnectionError, APIConnectionTimeoutError, APIError, APIUserAbortError } from '@anthropic-ai/sdk';
import { clip, messageOf } from '../../conversation/format';
import type { Credentials } from './address';
import { ApiFailure, RejectedKey, WorkspaceNeeded } from './api-failure';

const RETRY_LATER = 'Nothing is lost: retry when you are ready.';

type Cause = 'key' | 'workspace' | 'limit' | 'account' | 'permission' | 'tooLong' | 'thinking' | 'notFound' | 'passing';

/** An error's code decides. Without one that is known, its wording does, and then its status. */
const BY_CODE = new Map<string | null, Cause>([
  ['claude_code_key_creator_not_member', 'key'],
  ['contract_spend_limit_reached', 'limit'],
  ['enforced_spend_limit_reached', 'limit'],
  ['linked_organization_spend_limit_reached', 'limit'],
  ['cmek_key_disabled', 'account'],
  ['cmek_key_network_blocked', 'account'],
  ['cmek_not_approved', 'account'],
  ['inference_geo_required', 'account'],
  ['linked_billing_required', 'account'],
  ['linked_organization_billing_unavailable', 'account'],
  ['organization_on_hold', 'account'],
  ['request_body_too_large_after_decoding', 'tooLong'],
  ['request_json_values_limit_exceeded', 'tooLong'],
  ['cmek_context_unavailable', 'passing'],
  ['cmek_key_unreachable', 'passing'],
  ['ramp_limit_exceeded', 'passing'],
  ['storage_not_ready', 'passing'],
]);

const BY_WORDING: [RegExp, Cause][] = [
  [/anthropic-workspace-id|Workspace `[^`]*` not found/, 'workspace'],
  [/API usage limits|spend limit|credit balance|budget has been exceeded/i, 'limit'],
  [/(prompt|input) is too long|exceed context limit|maximum context length/i, 'tooLong'],
  [/Invalid `\w+` in `(redacted_)?thinking` block|thinking`? blocks.* cannot be modified/, 'thinking'],
];

const BY_STATUS = new Map<number | undefined, Cause>([
  [401, 'key'],
  [402, 'limit'],
  [403, 'permission'],
  [404, 'notFound'],
  [408, 'passing'],
  [409, 'passing'],
  [413, 'tooLong'],
  [429, 'passing'],
]);

/** An error inside a stream comes after the 200, and has only its type. */
const STATUS_BY_TYPE = new Map<string | null, number>([
  ['invalid_request_error', 400],
  ['authentication_error', 401],
  ['billing_error', 402],
  ['permission_error', 403],
  ['not_found_error', 404],
  ['request_too_large', 413],
  ['rate_limit_error', 429],
]);

export function failureOf(error: unknown, { apiKey, baseUrl }: Credentials, now: number): ApiFailure {
  // A gateway may echo the request's headers in its error.
  const quote = (text: unknown): string => clip(String(text).replaceAll(apiKey, '[key]'), 500);
  const { host } = new URL(baseUrl);
  if (error instanceof APIUserAbortError) return new ApiFailure('stopped', 'Stopped', '');
  if (error instanceof APIConnectionTimeoutError)
    return new ApiFailure('passing', `The request to ${host} timed out`, RETRY_LATER);
  if (error instanceof APIConnectionError) {
    const root = rootCause(error);
    return failureOfConnection(host, String(root.code), quote(root.message || root.code));
  }
  if (!(error instanceof APIError))
    return new ApiFailure('passing', `The reply broke off: ${quote(messageOf(error))}`, RETRY_LATER);
  const response = error as APIError;
  if (response.status && response.status < 400) {
    const target = response.headers?.get('location')?.split('?')[0] ?? 'another address';
    return new ApiFailure(
      'lasting',
      `${host} redirects to ${quote(target)}, and the key is not sent on`,
      'Sign in to the network if it asks, or make the final address the base URL, then retry.',
    );
  }
  return failureOfResponse(response, quote(response.apiMessage || response.message), now);
}

function rootCause(error: Error): NodeJS.ErrnoException {
  return error.cause instanceof Error ? rootCause(error.cause) : error;
}

function failureOfConnection(host: string, code: string, said: string): ApiFailure {
  if (/CERT|UNABLE_TO_VERIFY|INVALID_CA/.test(code)) {
    return new ApiFailure(
      'lasting',
      `The certificate of ${host} is not trusted: ${said}`,
      'Check the base URL. If your network has its own authority, name its certificate in NODE_EXTRA_CA_CERTS and restart.',
    );
  }
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code))
    return new ApiFailure('lasting', `${host} does not speak HTTPS`, 'Check the base URL, then retry.');
  if (/Proxy.*\(4\d\d\)/.test(said)) {
    const what = `The proxy refused the connection: ${said}`;
    return new ApiFailure('lasting', what, 'Check its address, user name and password, then retry.');
  }
  const what = `The connection to ${host} failed: ${said}`;
  return new ApiFailure('passing', what, 'Check your network, any proxy and the base URL, then retry.');
}

function failureOfResponse({ errorCode, type, headers, ...error }: APIError, said: string, now: number): ApiFailure {
  const status = error.status ?? STATUS_BY_TYPE.get(type) ?? 500;
  const cause =
    BY_CODE.get(errorCode) ??
    BY_WORDING.find(([wording]) => wording.test(said))?.[1] ??
    (status >= 500 ? 'passing' : BY_STATUS.get(status));
  switch (cause) {
    case 'key':
      return new RejectedKey(said);
    case 'workspace':
      return new WorkspaceNeeded(said);
    case 'permission':
      return new ApiFailure('key', `The key may not do this: ${said}`, 'Set another API key or choose another model.');
    case 'limit':
      return new ApiFailure(
        'account',
        `The account has reached a limit: ${said}`,
        'Check its credit and spend limit, then retry.',
      );
    case 'account':
      return new ApiFailure(
        'account',
        `The account cannot make requests: ${said}`,
        'Have it put right in the Claude Console, then retry.',
      );
    case 'notFound':
      return new ApiFailure('lasting', `Not found: ${said}`, 'Check the model and the base URL.');
    case 'tooLong':
      return new ApiFailure(
        'tooLong',
        `The context is too large: ${said}`,
        'Squash some turns or edit the prompt, then retry.',
      );
    case 'thinking':
      return new ApiFailure('thinking', said, RETRY_LATER);
    case 'passing': {
      const busy = status === 429 ? 'Rate limit reached' : type === 'overloaded_error' && 'The API is overloaded';
      if (headers?.get('x-should-retry') === 'false')
        return new ApiFailure('lasting', `The API failed: ${said}`, RETRY_LATER);
      return new ApiFailure('passing', busy || `The API failed: ${said}`, RETRY_LATER, waitAskedBy(headers, now));
    }
    default:
      return new ApiFailure(
        'lasting',
        `The API refused the request: ${said}`,
        'Nothing is lost. Edit the prompt, squash the turn at fault or change the model, then retry.',
      );
  }
}

/** `retry-after` holds seconds or a date. */
function waitAskedBy(headers: Headers | undefined, now: number): number | undefined {
  const asked = headers?.get('retry-after') ?? '';
  const wait = /^[\d.]+$/.test(asked) ? Number(asked) * 1_000 : Date.parse(asked) - now;
  return wait >= 0 ? wait : undefined;
}
