// Replays transcripts under the user's settings, and shows the figures.

import { type Recording, replay } from '../replay/replay';
import { OWN_SETTINGS } from '../replay/report';
import { Pace } from '../storage/pace';
import { Transcript } from '../transcripts/transcript';
import type { Host } from './host';

const POLICIES = ['as-recorded', OWN_SETTINGS, 'squashline-plugin', 'squashline', 'never'];

interface ReplayControl {
  signal: AbortSignal;
  /** Called as each file is begun. */
  onFile(): void;
}

export async function showReplay(host: Host, paths: string[], control: ReplayControl): Promise<void> {
  const { signal } = control;
  const settings = host.services.settings();
  // Earlier figures would pass for these, and their panel would hide the notice of a cancellation.
  host.update({ replay: null });
  const pace = new Pace();
  const pause = async (): Promise<void> => {
    if (pace.isDue) await pace.rest();
    signal.throwIfAborted();
  };
  try {
    const options = { catalog: host.services.catalog, policies: POLICIES, settings, pause };
    const report = await replay(recordings(paths, control), options);
    // A part of the conversations would pass for all of them.
    signal.throwIfAborted();
    if (report.conversations === 0) host.tell('These conversations record no request, so there is nothing to replay.');
    else host.update({ replay: { ...report, advisorMode: settings.advisorMode } });
  } catch (error) {
    if (!signal.aborted) throw error;
    host.tell('The replay was cancelled, so there are no figures.');
  }
}

async function* recordings(paths: string[], control: ReplayControl): AsyncGenerator<Recording> {
  for (const path of paths) {
    control.signal.throwIfAborted();
    control.onFile();
    // The report counts the conversations that it is about.
    const transcript = await Transcript.open(path).catch(() => undefined);
    if (transcript) yield transcript;
  }
}
