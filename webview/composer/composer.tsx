import './composer.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../src/conversation/format';
import type { ApprovalMode } from '../../src/views';
import { Action, Link, Message, Picker } from '../controls/parts';
import { useFocusTarget, useStore } from '../state/hooks';
import { capitalized, priceOf } from '../wording';
import { type Completion, CompletionList, isCommand, useCompletions, wordToComplete } from './completions';
import { dataUrl, LARGEST_SAVED, readImage, sizeOf } from './images';

const APPROVAL_MODES: Record<ApprovalMode, string> = { ask: 'Ask', acceptEdits: 'Accept edits', plan: 'Plan' };

export function Composer(): VNode {
  const store = useStore();
  const field = useFocusTarget<HTMLTextAreaElement>('composer');
  const images = store.drafts.images.value;
  const [problem, setProblem] = useState<string>();
  const [lacksKey, setLacksKey] = useState(false);
  const [word, setWord] = useState<string>();
  const [chosen, setChosen] = useState(0);
  const completions = useCompletions(word);
  const active = Math.min(chosen, completions.length - 1);
  const draft = store.drafts.text.value;
  const running = store.isRunning.value;
  const consultation = store.consultation.value;
  const queues = running && !consultation;
  const hasKey = store.state.hasKey.value;
  const isSample = store.state.header.value?.source === 'sample';
  const isBlank = !draft.trim() && images.length === 0;
  const atRest = isSample ? 'Start your own, or / for commands' : 'Ask, or / for commands';
  const inReply = consultation?.questions ? 'Or reply here' : 'Or reply here, without approving';
  const placeholder = queues ? 'Queue a message' : running ? inReply : atRest;

  const edited = ({ value, selectionStart }: HTMLTextAreaElement): void => {
    store.drafts.setText(value);
    setWord(wordToComplete(value.slice(0, selectionStart)));
    setChosen(0);
    setProblem(undefined);
    setLacksKey(false);
  };
  const complete = ({ text }: Completion): void => {
    const element = field.current!;
    element.setRangeText(`${text} `, element.selectionStart - word!.length, element.selectionStart, 'end');
    edited(element);
  };
  const send = (): void => {
    const text = draft.trim();
    if (isBlank) return;
    if (!hasKey && !isCommand(text)) return setLacksKey(true);
    store.drafts.setText('');
    setWord(undefined);
    if (/^\/mcp(\s|$)/.test(text)) return store.run('mcpServers');
    store.post({ type: 'send', text, images });
    store.drafts.setImages([]);
    store.timeline.viewport.follow();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key } = event;
    const completion = completions[active];
    if (/^(ArrowLeft|ArrowRight|Home|End)$/.test(key)) setWord(undefined);
    if (event.isComposing || event.shiftKey) return;
    if (completion && (key === 'ArrowDown' || key === 'ArrowUp')) {
      setChosen((active + (key === 'ArrowDown' ? 1 : completions.length - 1)) % completions.length);
    } else if (completion && (key === 'Tab' || (key === 'Enter' && completion.text !== word))) complete(completion);
    else if (completion && key === 'Escape') setWord(undefined);
    else if (key === 'Enter') send();
    else if (key === 'Escape' && running) store.run('stop');
    else return;
    event.preventDefault();
  };
  const onPaste = async (event: ClipboardEvent): Promise<void> => {
    // Office programs put a picture of the copied text beside the text itself.
    if (!event.clipboardData?.files.length || event.clipboardData.types.includes('text/rtf')) return;
    event.preventDefault();
    const next = [...images];
    try {
      for (const file of Array.from(event.clipboardData.files)) next.push(await readImage(file, next));
    } catch (error) {
      setProblem(messageOf(error));
    }
    store.drafts.setImages(next);
  };

  return (
    <section class="composer" aria-label="Composer" hidden={!running && store.state.preview.value !== null}>
      {problem && (
        <Message level="error" onClose={() => setProblem(undefined)}>
          {problem}
        </Message>
      )}
      {lacksKey && !hasKey && (
        <Message level="error" onClose={() => setLacksKey(false)}>
          Sending needs an Anthropic API key. Your message is kept.{' '}
          <Link onClick={() => store.run('setApiKey')}>Set API Key</Link>
        </Message>
      )}
      {sizeOf(images) > LARGEST_SAVED && (
        <Message level="info">Images this large are not kept if you hide the view.</Message>
      )}
      <Conditions />
      <div class="composer-box">
        {completions.length > 0 && <CompletionList completions={completions} active={active} onPick={complete} />}
        {images.length > 0 && (
          <div class="attachments">
            {images.map((image, index) => (
              <span class="attachment">
                <img src={dataUrl(image)} alt={`Image ${index + 1}`} />
                <Action
                  icon="close"
                  label={`Remove Image ${index + 1}`}
                  onClick={() => store.drafts.setImages(images.toSpliced(index, 1))}
                />
              </span>
            ))}
          </div>
        )}
        <textarea
          ref={field}
          rows={1}
          aria-label="Message"
          aria-autocomplete="list"
          aria-controls={completions.length > 0 ? 'completions' : undefined}
          aria-activedescendant={completions.length > 0 ? `completion-${active}` : undefined}
          placeholder={placeholder}
          value={draft}
          onInput={(event) => edited(event.currentTarget)}
          onKeyDown={onKeyDown}
          onPaste={(event) => void onPaste(event)}
          onClick={() => setWord(undefined)}
          onBlur={() => setWord(undefined)}
        />
        <div class="composer-tools">
          <Pickers />
          {running && <Action icon="debug-stop" label="Stop" onClick={() => store.run('stop')} />}
          {(!running || !isBlank) && (
            <Action icon="send" label={queues ? 'Queue' : 'Send'} disabled={isBlank} onClick={send} />
          )}
        </div>
      </div>
    </section>
  );
}

/** What the user should know before sending. */
function Conditions(): VNode {
  const { state, cacheIsWarm, isRunning, isEmpty } = useStore();
  const header = state.header.value;
  const isCold =
    header?.source === 'agent' && state.hasKey.value && !cacheIsWarm.value && !isRunning.value && !isEmpty.value;
  return (
    <>
      {!state.trusted.value && (
        <Message level="info">This workspace is not trusted, so the agent runs no tools.</Message>
      )}
      {isCold && <Message level="info">Cache is cold. Send: {priceOf(header.coldSendDollars)}</Message>}
    </>
  );
}

function Pickers(): VNode {
  const { state } = useStore();
  const { model, effort } = state.sendsWith.value;
  return (
    <div class="pickers">
      <Picker name="Approval mode" value={APPROVAL_MODES[state.approvalMode.value]} command="chooseApprovalMode" />
      <Picker name="Model" value={model} command="chooseModel" />
      <Picker name="Effort" value={effort && capitalized(effort)} command="chooseEffort" />
    </div>
  );
}
