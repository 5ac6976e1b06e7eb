import type { VNode } from 'preact';
import { Composer } from './composer/composer';
import { Dock } from './dock/dock';
import { SubagentActions } from './dock/subagent-actions';
import { TranscriptActions } from './dock/transcript-actions';
import { Header } from './panels/header';
import { Picture } from './panels/picture';
import { Replay } from './panels/replay';
import { Search } from './panels/search';
import { Welcome } from './panels/welcome';
import { useSidebarKeys } from './sidebar-keys';
import { StoreContext, useStore } from './state/hooks';
import type { Store } from './state/store';
import { Timeline } from './timeline/timeline';

export function App({ store }: { store: Store }): VNode {
  return <StoreContext.Provider value={store}>{store.connected.value && <Sidebar />}</StoreContext.Provider>;
}

function Sidebar(): VNode {
  const { state, conversation, panel, isEmpty, isTranscript } = useStore();
  const replay = state.replay.value;
  useSidebarKeys();
  if (replay) return <Replay report={replay} />;
  return (
    <main class="sidebar" aria-label="Squashline">
      {isEmpty.value ? (
        <Welcome />
      ) : (
        <>
          <Header />
          {panel.value === 'picture' && <Picture />}
          {panel.value === 'search' && <Search />}
          <Timeline key={conversation.value} />
        </>
      )}
      <Dock />
      {isTranscript.value ? <TranscriptActions /> : state.header.value?.isSubagent ? <SubagentActions /> : <Composer />}
    </main>
  );
}
