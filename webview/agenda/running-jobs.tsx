import './agenda.css';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { JobRow } from '../../src/views';
import { Action, Icon, Verbatim } from '../controls/parts';
import { useStore } from '../state/hooks';
import { useFold } from './strip-fold';

const SHOWN_LINES = 12;

export function RunningJobs(): VNode {
  const { state, conversation } = useStore();
  return (
    <>
      {state.jobs.value.map((job) => (
        <RunningJob key={`${conversation.value} ${job.id}`} {...job} />
      ))}
    </>
  );
}

function RunningJob({ id, command }: JobRow): VNode {
  const store = useStore();
  const [isOpen, toggle] = useFold(false);
  return (
    <section class="agenda" aria-label={`Job ${id}`}>
      <div class="strip">
        <button
          class="action spacer"
          aria-expanded={isOpen}
          title={`Running in the background: ${command}`}
          onClick={toggle}
        >
          <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          <span class="agenda-kind">Job {id}</span> <code class="ellipsis spacer">{command}</code>
        </button>
        <Action label={`Stop Job ${id}`} onClick={() => store.post({ type: 'stopJob', id })}>
          Stop
        </Action>
      </div>
      {isOpen && <LatestOutput id={id} />}
    </section>
  );
}

/** It is asked for once a second while it is in sight, so a job that prints without end costs nothing otherwise. */
function LatestOutput({ id }: { id: number }): VNode {
  const { bridge, now } = useStore();
  const [output, setOutput] = useState<string>();
  useEffect(() => void bridge.ask('jobOutput', { id }).then(setOutput, () => undefined), [bridge, id, now.value]);
  const lines = output?.trimEnd().split('\n').slice(-SHOWN_LINES).join('\n');
  return (
    <div class="job-output">
      <Verbatim label={`Latest output of job ${id}`}>
        {lines === '' ? 'No output yet.' : (lines ?? 'Loading…')}
      </Verbatim>
    </div>
  );
}
