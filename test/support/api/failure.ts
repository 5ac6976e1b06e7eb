const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  500: 'api_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** An answer other than 200. */
export class Failure extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly headers: Record<string, string> = {},
    readonly code?: string,
  ) {
    super(message);
  }

  get body() {
    const details = this.code && { error_code: this.code };
    return { type: 'error', error: { type: ERROR_TYPES[this.status], message: this.message, details } };
  }
}

/** Refuses the request with a 400. An empty path blames the request as a whole. */
export function reject(path: string, message: string): never {
  throw new Failure(400, path ? `${path}: ${message}` : message);
}
