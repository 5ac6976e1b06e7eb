// The build puts this in the place of node:timers/promises. A plugin module has no timers, and no screen waits on it.

export function setImmediate(): Promise<void> {
  return Promise.resolve();
}
