import './turn.css';
import type { VNode } from 'preact';
import type { Miss } from '../../src/cache/cache-figures';
import { formatDollars, formatTokens, oneLine, plural } from '../../src/conversation/format';
import { withMeanings } from '../../src/conversation/meanings';
import type { CallKind } from '../../src/conversation/parts';
import type { CallRow, TurnRow as TurnData } from '../../src/views';
import { classes, Icon, Pending, Tokens, Unseen } from '../controls/parts';
import { useFields, useLoaded, useStore } from '../state/hooks';
import { isToolTurn, turnItem } from '../state/outline';
import { specialLook } from './call-look';
import { useHighlight } from './hit-highlight';
import { Prose } from './prose';
import { railState, type RailState } from './rail';
import { Aside, Row, Twistie } from './row';
import { CallOutcome, TurnDetails } from './turn-details';

const CALL_ICONS: Record<CallKind, string> = {
  read: 'file',
  search: 'search',
  edit: 'edit',
  test: 'beaker',
  build: 'tools',
  lint: 'checklist',
  commit: 'git-commit',
  review: 'git-compare',
  plan: 'tasklist',
  delegate: 'hubot',
  context: 'fold',
  run: 'terminal',
};

const MISS_CAUSES: Record<Miss['cause'], string> = {
  expiry: 'expired',
  squash: 'context changed',
  model: 'model changed',
  unknown: 'cause unknown',
};

/** A row that scrolls past within this many milliseconds asks for nothing. */
const PASSING = 30;

export function TurnRow({ n }: { n: number }): VNode {
  const store = useStore();
  const { timeline } = store;
  const { outline } = timeline;
  const item = turnItem(n);
  const { row, open, squashed, splittable, pinned, cache, hit } = useFields(
    () => ({
      row: outline.row(n),
      open: outline.isOpen(item),
      squashed: outline.coverAt(n) !== undefined,
      splittable: !outline.coverAt(n) && outline.episodes.lineAt(n)?.episode.from !== n,
      pinned: timeline.pinOf(n) !== undefined,
      cache: railState(store, n),
      hit: timeline.hit.value?.turn === n ? timeline.hit.value : undefined,
    }),
    [timeline, n],
  );
  const isProse = row !== undefined && !isToolTurn(row) && !row.abandoned;
  // Images are heavy, so a row that has some waits to be opened.
  const wantsBody = row !== undefined && (open || (isProse && row.more && !row.images));
  const loaded = useLoaded(() => (wantsBody ? timeline.loadBody(row) : undefined), [row, open], open ? 0 : PASSING);
  const body = wantsBody ? (timeline.knownBody(row) ?? loaded.value) : undefined;
  useHighlight(open ? hit : undefined, body);
  const rail = squashed || row?.abandoned ? 'out' : cache;
  if (!row) {
    return (
      <Row item={item} class="gap" rail={rail} note="loading">
        <div class="line" />
      </Row>
    );
  }

  const extras = body && <TurnDetails row={row} body={body} showText={!isProse} query={hit?.query} />;
  const figures = (
    <span class="figures">
      {pinned && <Icon name="pinned" />}
      <Tokens count={row.tokens} estimated={row.estimated} />
    </span>
  );
  return (
    <>
      {row.miss && <MissMark miss={row.miss} rail={rail} />}
      <Row
        item={item}
        class={classes(isProse ? (row.kind === 'prompt' ? 'prompt' : 'answer') : 'tool', row.abandoned && 'abandoned')}
        rail={rail}
        note={noteOf(row, pinned)}
        open={open}
        menu={{ webviewSection: 'turn', turn: n, pinned, squashed, splittable }}
        details={open && (extras ?? ((!isProse || loaded.error) && <Pending error={loaded.error} />))}
      >
        {isProse ? (
          <div class="prose">
            {figures}
            <Unseen>
              {row.kind === 'reply'
                ? 'Claude:'
                : n === 1 && store.state.header.value?.isSubagent
                  ? 'Its task:'
                  : 'You:'}
            </Unseen>
            <Prose row={row} whole={body?.text} open={open} />
          </div>
        ) : (
          <div class="line">
            <ToolLine row={row} open={open} />
            {figures}
          </div>
        )}
      </Row>
      {row.stopped && (
        <Aside class="stopped" rail={rail} icon="debug-stop">
          {row.interrupted ? 'Interrupted when the window closed' : 'Stopped by you'}
        </Aside>
      )}
    </>
  );
}

/** Of several calls, the one that the row names: trouble first, then one that is still running. */
function leadingCall(calls: CallRow[] = []): CallRow | undefined {
  return calls.find((call) => call.outcome && call.outcome !== 'ok') ?? calls.find((call) => !call.outcome) ?? calls[0];
}

function iconOf({ tool, kind }: CallRow): string {
  return tool === 'ask' ? 'question' : CALL_ICONS[kind];
}

function ToolLine({ row, open }: { row: TurnData; open: boolean }): VNode {
  const call = leadingCall(row.calls);
  const others = (row.calls?.length ?? 0) - 1;
  const look = call && specialLook(call);
  const target = look?.text ?? (call ? call.target || call.tool : oneLine(row.title, 200));
  // A file's name comes before its folder, as in the editor's lists.
  const nameAt = call && /^(read|edit)$/.test(call.kind) && !/\s/.test(target) ? target.lastIndexOf('/') + 1 : 0;
  return (
    <>
      <Twistie item={turnItem(row.n)} open={open} icon={row.abandoned ? 'discard' : (look?.icon ?? iconOf(call!))} />
      {call?.target && !look && <span class="tool-name ellipsis">{call.tool}</span>}
      <span
        class="target ellipsis"
        title={[row.abandoned && 'Abandoned by a rewind:', call?.tool, target].filter(Boolean).join(' ')}
      >
        {target.slice(nameAt)}
        {nameAt > 1 && <span class="folder"> {shortFolder(target.slice(0, nameAt - 1))}</span>}
      </span>
      {others > 0 && (
        <span class="count" title={`And ${plural(others, 'more call')}`}>
          +{others}
        </span>
      )}
      {call && <CallOutcome call={call} />}
    </>
  );
}

/** Whole paths all start alike, and a row has no room for their ends. */
function shortFolder(folder: string): string {
  return folder.replace(/^(?:[A-Za-z]:)?\/.+(?=(?:\/[^/]+){2}$)/, '…');
}

function MissMark({ miss, rail }: { miss: Miss; rail: RailState }): VNode {
  const cost = miss.dollars === undefined ? 'an unknown price' : formatDollars(miss.dollars);
  const label = `Cache miss, ${MISS_CAUSES[miss.cause]}: ${formatTokens(miss.tokens)} tokens written again for ${cost}`;
  return (
    <Aside class="miss" rail={rail} icon="zap">
      <span class="ellipsis" title={withMeanings(label)}>
        Cache miss · {MISS_CAUSES[miss.cause]}
      </span>
      <span class="figures">{miss.dollars === undefined ? formatTokens(miss.tokens) : cost}</span>
    </Aside>
  );
}

function noteOf({ calls = [], abandoned }: TurnData, pinned: boolean): string {
  const outcomes = calls.map(({ tool, outcome }) => `${tool} ${outcome ?? 'has no result'}`);
  return [...outcomes, pinned && 'pinned', abandoned && 'abandoned'].filter(Boolean).join(', ');
}
