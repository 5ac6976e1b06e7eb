// Why a run ended early. A window that closes is no decision of the user's, and neither they nor the model is told so.

export class Closing extends Error {}

export function isClosing(signal: AbortSignal): boolean {
  return signal.reason instanceof Closing;
}

/** For the result of a call that was under way. */
export function stoppedBy(signal: AbortSignal): string {
  return isClosing(signal) ? 'Interrupted, because the window closed or reloaded.' : 'Stopped by the user.';
}
