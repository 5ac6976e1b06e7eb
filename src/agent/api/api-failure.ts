/** `account` lasts too, and no change to the conversation helps. */
type FailureKind = 'passing' | 'key' | 'account' | 'tooLong' | 'thinking' | 'stopped' | 'lasting';

export class ApiFailure extends Error {
  /** What happened, without the next step or a full stop. */
  readonly what: string;

  constructor(
    readonly kind: FailureKind,
    what: string,
    nextStep: string,
    readonly retryAfter?: number,
  ) {
    const sentence = what.replace(/\.$/, '');
    super(`${sentence}. ${nextStep}`.trim());
    this.what = sentence;
  }
}

export class RejectedKey extends ApiFailure {
  constructor(said: string) {
    super('key', `The API rejected the key: ${said}`, 'Set a valid API key, then retry.');
  }
}

/** The key is not tied to one workspace, and the request named none that it may use. */
export class WorkspaceNeeded extends ApiFailure {
  constructor(said: string) {
    super('key', `The key needs a workspace ID: ${said}`, 'Set API Key asks for it, and can keep the stored key.');
  }
}
