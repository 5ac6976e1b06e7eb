import './preview.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import type { Preview } from '../../src/views';
import { appliesLive, INEXACT_UNDO, writingCost, WRITTEN_BY_CLIENT } from '../client-wording';
import { Action, Icon, Message, Section, Tokens } from '../controls/parts';
import { Button, TextField } from '../controls/toolkit';
import { useFocusTarget, useStore } from '../state/hooks';
import { Rail } from '../timeline/row';
import { AUTHORS, nextRequestCost, turnsLabel } from '../wording';
import { CarriedFiles } from './carried-files';
import { ForecastTable } from './forecast-table';
import { Ledger } from './ledger';
import { Invented } from './loss-list';
import { Losses } from './losses';

export function canApply({ problem, writing, waiting }: Preview): boolean {
  return !problem && !writing && !waiting;
}

export function previewTitle(preview: Preview): string {
  return `${preview.action === 'handoff' ? 'Hand off' : 'Squash'} ${turnsLabel(preview)}`;
}

/** The conclusion as it would be, drawn where its range was. Its buttons are in the dock. */
export function PreviewRow(): VNode | null {
  const store = useStore();
  const preview = store.state.preview.value;
  if (!preview) return null;

  return (
    <div
      id="preview"
      class="row conclusion preview unwritten"
      role="treeitem"
      aria-level={1}
      aria-description="preview"
    >
      <Rail state="unwritten" />
      <div class="line">
        <span class="heading ellipsis" title={meaningsIn(previewTitle(preview))}>
          {previewTitle(preview)}
        </span>
        <span class="figures">
          {formatTokens(preview.rangeTokens)} → <Tokens count={preview.conclusionTokens} estimated />
        </span>
        <Action icon="go-to-file" label="Open Preview in Editor" onClick={() => store.run('previewInTab')} />
      </div>
      <div class="details">
        {preview.action === 'handoff' && (
          <div class="muted small">This goes into HANDOFF.md, and a fresh conversation starts from it.</div>
        )}
        <Summary preview={preview} />
        {preview.warning && <Message level="warning">{preview.warning}</Message>}
        <Invented names={preview.loss.invented} />
        <Summarizer preview={preview} />
        <div>
          <Losses loss={preview.loss} kept={preview.kept} />
          <CarriedFiles files={preview.carried} />
          <Ledger prompts={preview.prompts} ledger={preview.ledger} />
          <Section title="Forecast" note={nextRequestCost(preview.forecast)} open>
            <ForecastTable forecast={preview.forecast} />
          </Section>
        </div>
        {preview.action === 'squash' && appliesLive(store.state.header.value?.client) && (
          <div class="muted small">{INEXACT_UNDO}</div>
        )}
      </div>
    </div>
  );
}

function Summary({
  preview: { writing, waiting, author, replacedAuthor, summary: stored },
}: {
  preview: Preview;
}): VNode {
  const store = useStore();
  const field = useFocusTarget<HTMLTextAreaElement>('summary');
  const text = writing ? store.streams.summary.value : store.summary.value;
  useLayoutEffect(() => field.current!.setSelectionRange(0, 0), []);
  useLayoutEffect(() => {
    if (writing) field.current!.scrollTop = field.current!.scrollHeight;
  }, [writing, text]);

  // It may be being typed in the editor tab.
  useLayoutEffect(() => {
    if (!document.hasFocus()) store.summary.value = stored;
  }, [stored]);

  const edit = (summary: string): void => {
    store.summary.value = summary;
    store.post({ type: 'editSummary', summary });
  };
  return (
    <div>
      <textarea
        ref={field}
        class="field summary"
        aria-label="Summary"
        aria-busy={writing}
        placeholder={writing ? '' : 'What was found, and what was ruled out'}
        readOnly={writing || waiting}
        spellcheck={false}
        value={text}
        onInput={(event) => edit(event.currentTarget.value)}
      />
      <div class="byline muted small">
        {writing && <Icon name="loading" />}
        <span class="ellipsis spacer" title={meaningsIn(AUTHORS[author])}>
          {writing ? 'Claude is writing…' : AUTHORS[author]}
        </span>
        {replacedAuthor && !writing && (
          <Action onClick={() => store.post({ type: 'useReplaced' })}>
            {replacedAuthor === 'user' ? 'Use Mine' : 'Use Earlier'}
          </Action>
        )}
        {author !== 'digest' && !writing && (
          <Action title={meaningOf('digest')} onClick={() => store.post({ type: 'useDigest' })}>
            Use Digest
          </Action>
        )}
      </div>
    </div>
  );
}

function Summarizer({ preview }: { preview: Preview }): VNode {
  const store = useStore();
  const [steer, setSteer] = useState(preview.focus ?? '');
  const write = (): void => {
    if (!preview.writing) store.post({ type: 'writeSummary', steer });
  };
  const client = store.state.header.value?.client;
  const canWrite = store.state.hasKey.value || client?.writes === true;
  const offersPrompt = client?.writes ? preview.warning !== undefined : !canWrite || store.isTranscript.value;
  return (
    <>
      {canWrite && (
        <TextField
          label="Steer the summary"
          placeholder="Steer Claude (optional)"
          value={steer}
          onInput={setSteer}
          onEnter={write}
        />
      )}
      <div class="buttons">
        {preview.writing ? (
          <Button secondary onClick={() => store.post({ type: 'stopSummary' })}>
            Stop Writing
          </Button>
        ) : (
          canWrite && (
            <Button secondary disabled={preview.waiting} onClick={write}>
              Write with Claude · {writingCost(client, preview.summarizerDollars)}
            </Button>
          )
        )}
        {offersPrompt && (
          <Button
            secondary
            title="Have your own Claude Code write the summary, then paste it above"
            onClick={() => store.run('copySummaryPrompt')}
          >
            Copy Summary Prompt
          </Button>
        )}
      </div>
      {client?.writes && <div class="muted small">{WRITTEN_BY_CLIENT}</div>}
    </>
  );
}
