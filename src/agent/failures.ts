// What went wrong with a request, in words that name the cause and the next step.

import { APIConnectionError, APIConnectionTimeoutError, APIError, APIUserAbortError } from '@anthropic-ai/sdk';
import { clip, messageOf } from '../conversation/format';
import { ApiFailure } from './api-failure';

const RETRY_LATER = 'Nothing is lost: retry when you are ready.';

export function failureOf(error: unknown, { apiKey, baseUrl }: { apiKey: string; baseUrl: string }): ApiFailure {
  if (error instanceof APIUserAbortError) return new ApiFailure('stopped', 'Stopped', '');
  if (error instanceof APIConnectionTimeoutError)
    return new ApiFailure('passing', 'The API stopped sending', RETRY_LATER);
  if (error instanceof APIConnectionError) {
    const what = `The connection to ${new URL(baseUrl).host} failed`;
    return new ApiFailure('passing', what, 'Check your network and the base URL, then retry.');
  }
  // A gateway may echo the request's headers in its error.
  const said = clip(
    ((error instanceof APIError && error.apiMessage) || messageOf(error)).replaceAll(apiKey, '[key]'),
    500,
  );
  if (!(error instanceof APIError)) return new ApiFailure('passing', `The reply broke off: ${said}`, RETRY_LATER);
  return failureOfResponse(error as APIError, said);
}

function failureOfResponse({ status, type, headers }: APIError, said: string): ApiFailure {
  const retryAfter = Number(headers?.get('retry-after') ?? Number.NaN) * 1_000;
  const wait = retryAfter >= 0 ? retryAfter : undefined;
  if (status === 401)
    return new ApiFailure('key', `The API rejected the key: ${said}`, 'Set a valid API key, then retry.');
  if (status === 402 || (status === 429 && wait === undefined)) {
    return new ApiFailure(
      'lasting',
      `The account has reached a limit: ${said}`,
      'Check its credit and spend limit, then retry.',
    );
  }
  if (status === 403)
    return new ApiFailure('key', `The key may not do this: ${said}`, 'Set another API key or choose another model.');
  if (status === 404) return new ApiFailure('lasting', `Not found: ${said}`, 'Check the model and the base URL.');
  if (status === 413 || said.includes('prompt is too long')) {
    return new ApiFailure(
      'tooLong',
      `The context is too large: ${said}`,
      'Squash some turns or edit the prompt, then retry.',
    );
  }
  if (said.includes('Invalid `signature` in `thinking` block')) return new ApiFailure('thinking', said, RETRY_LATER);

  const isPassing =
    status === undefined ? type !== 'invalid_request_error' : [408, 409, 429].includes(status) || status >= 500;
  if (!isPassing || headers?.get('x-should-retry') === 'false') {
    return new ApiFailure(
      'lasting',
      `The API refused the request: ${said}`,
      'Nothing is lost. Edit the prompt, squash the turn at fault or change the model, then retry.',
    );
  }
  const what =
    status === 429
      ? 'Rate limit reached'
      : type === 'overloaded_error'
        ? 'The API is overloaded'
        : `The API failed: ${said}`;
  return new ApiFailure('passing', what, RETRY_LATER, wait);
}
