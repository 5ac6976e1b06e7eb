type FailureKind = 'passing' | 'key' | 'tooLong' | 'thinking' | 'stopped' | 'lasting';

export class ApiFailure extends Error {
  constructor(
    readonly kind: FailureKind,
    /** What happened, without the next step. */
    readonly what: string,
    nextStep: string,
    readonly retryAfter?: number,
  ) {
    super(`${what.replace(/\.$/, '')}. ${nextStep}`.trim());
  }
}
