import './welcome.css';
import type { VNode } from 'preact';
import { plural } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import type { Command } from '../../src/views';
import { Link } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { useStore } from '../state/hooks';
import { RecentTranscripts } from './recent-transcripts';

interface Offer {
  command: Command;
  label: string;
  note: string;
}

export function Welcome(): VNode {
  const store = useStore();
  const found = store.state.transcriptsFound.value;
  const leads = store.state.recentTranscripts.value.length > 0;
  const transcript: Offer = {
    command: 'openTranscript',
    label: 'Open Transcript',
    note: `${found > 0 ? `${plural(found, 'Claude Code conversation')} in this workspace` : 'From Claude Code'}. No key needed.`,
  };
  const sample: Offer = {
    command: 'openSample',
    label: 'Try the Sample',
    note: 'A made-up conversation to practise on. No key needed.',
  };
  const offers = found > 0 ? [transcript, sample] : [sample, transcript];
  if (found > 0 && store.state.hasPlugin.value === false)
    offers.splice(1, 0, {
      command: 'installPlugin',
      label: 'Install the Plugin',
      note: 'Adds /squash to Claude Code.',
    });
  if (!store.state.hasKey.value)
    offers.push({ command: 'setApiKey', label: 'Set API Key', note: 'To work with the agent here.' });
  return (
    <div class="welcome">
      {!leads && <Emblem />}
      <h1 title={meaningOf('conclusion', 'squash')}>Keep the conclusion, squash the rest</h1>
      <p class="muted">
        Bring a conversation to the size you want. See what stays, what is lost and the price before you apply it.
      </p>
      {leads && <RecentTranscripts />}
      {offers.map(({ command, label, note }, index) => (
        <div class="offer" key={command}>
          <Button secondary={leads || index > 0} title={meaningsIn(label)} onClick={() => store.run(command)}>
            {label}
          </Button>
          <div class="muted small">{note}</div>
        </div>
      ))}
      <div class="links">
        <Link onClick={() => store.run('openConversation')}>Past Conversations</Link>
        {found > 0 && (
          <Link title={meaningOf('replay')} onClick={() => store.run('replay')}>
            Replay Costs
          </Link>
        )}
      </div>
    </div>
  );
}

function Emblem(): VNode {
  return (
    <svg viewBox="0 0 72 56" aria-hidden>
      <path class="trunk" d="M16 4v48M56 4v48" />
      <path class="arrow" d="M29 28h13m-4-4 4 4-4 4" />
      {[4, 16, 28, 40, 52].map((y) => (
        <circle class={y % 48 === 4 ? 'kept' : 'squashed'} cx="16" cy={y} r="3" />
      ))}
      <circle class="kept" cx="56" cy="4" r="3" />
      <rect class="squashed" x="51" y="23" width="10" height="10" rx="2" />
      <circle class="kept" cx="56" cy="52" r="3" />
    </svg>
  );
}
