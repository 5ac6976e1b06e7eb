import './transcript-actions.css';
import type { VNode } from 'preact';
import { meaningOf } from '../../src/conversation/meanings';
import type { ClientView } from '../../src/views';
import { appliesLive } from '../client-wording';
import { Icon, Link, Message } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { Connected } from '../squash/destination';
import { useStore } from '../state/hooks';

/** In place of the composer, since a transcript is read here and continued elsewhere. */
export function TranscriptActions(): VNode | null {
  const store = useStore();
  if (store.state.preview.value || store.timeline.selection.range.value) return null;
  const client = store.state.header.value?.client;
  return (
    <section class="bar transcript-actions" aria-label="Transcript">
      {appliesLive(client) ? <Running client={client!} /> : <Recorded refusal={client?.refusal} />}
    </section>
  );
}

function Running({ client: { isApplying, isBehind } }: { client: ClientView }): VNode {
  const store = useStore();
  if (isApplying)
    return (
      <div class="standing muted small" role="status">
        <Icon name="loading" />
        <span class="spacer">Waiting for Claude Code…</span>
        <Link onClick={() => store.run('stop')}>Cancel</Link>
      </div>
    );
  if (!isBehind) return <Connected>Connected to the running Claude Code</Connected>;
  return (
    <>
      <Message level="info">Claude Code is running this conversation without the changes made here.</Message>
      <div class="buttons">
        <Button onClick={() => store.run('applyToClient')}>Apply There</Button>
        <Resume isSecondary label="Resume a Copy" />
      </div>
    </>
  );
}

function Recorded({ refusal }: { refusal: string | undefined }): VNode {
  const store = useStore();
  const hasPlugin = store.state.hasPlugin.value;
  return (
    <>
      {refusal && <Message level="info">Changes here go to a copy. {refusal}</Message>}
      <div class="buttons">
        <Resume isSecondary={store.state.advice.value?.suggestion !== undefined} label="Resume in Claude Code" />
        <Button
          secondary
          title="Carry on with Squashline’s agent and your API key"
          onClick={() => store.run('continueHere')}
        >
          Continue Here
        </Button>
      </div>
      {!refusal && hasPlugin && (
        <div class="muted small" title={meaningOf('plugin')}>
          It is not running with the plugin, so changes go to a copy.
        </div>
      )}
      {!refusal && hasPlugin === false && (
        <div class="muted small">
          <Link title={meaningOf('plugin', 'squash')} onClick={() => store.run('installPlugin')}>
            Install the plugin
          </Link>{' '}
          to squash without a restart.
        </div>
      )}
    </>
  );
}

function Resume({ label, isSecondary }: { label: string; isSecondary: boolean }): VNode {
  const store = useStore();
  return (
    <Button
      secondary={isSecondary}
      title="Write the squashed context as a new transcript and resume it. The original is not touched."
      onClick={() => store.run('resumeInClaudeCode')}
    >
      {label}
    </Button>
  );
}
