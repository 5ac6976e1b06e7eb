import './turn.css';
import type { VNode } from 'preact';
import type { Miss } from '../../src/cache/types';
import type { CallKind } from '../../src/conversation/events';
import { formatDollars, formatTokens, oneLine, plural } from '../../src/conversation/format';
import type { CallRow, TurnRow as TurnData } from '../../src/protocol';
import { classes, Icon, Link, Pending, Tokens } from '../controls/parts';
import { withFileLinks } from '../markdown/links';
import { Markdown } from '../markdown/markdown';
import { useLoaded, useStore } from '../state/hooks';
import { isToolTurn, turnItem, type Item } from '../state/outline';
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
  squash: 'after a squash',
  model: 'model changed',
  unknown: 'cause unknown',
};

export function TurnRow({ n }: { n: number }): VNode {
  const store = useStore();
  const { timeline } = store;
  const { outline } = timeline;
  const item = turnItem(n);
  const row = outline.row(n);
  const open = outline.isOpen(item);
  const loaded = useLoaded(() => (row && open ? timeline.loadBody(row) : undefined), [row, open]);
  const cover = outline.coverAt(n);
  const rail = cover || row?.abandoned ? 'out' : railState(store, n);
  if (!row) {
    return (
      <Row item={item} class="gap" rail={rail} label={`Turn ${n}, loading`}>
        <div class="line" />
      </Row>
    );
  }

  const body = open ? (timeline.knownBody(row) ?? loaded.value) : undefined;
  const pinned = timeline.pinOf(n) !== undefined;
  const isProse = !isToolTurn(row) && !row.abandoned;
  const extras = body && <TurnDetails row={row} body={body} showText={!isProse} />;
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
        label={labelOf(row, pinned)}
        open={open}
        nested={(cover ?? outline.groupAt(n)) !== undefined}
        menu={{ webviewSection: 'turn', turn: n, pinned, squashed: cover !== undefined }}
        details={open && (extras ?? ((!isProse || loaded.error) && <Pending error={loaded.error} />))}
      >
        {isProse ? (
          <div class="prose">
            {figures}
            <ProseText row={row} whole={body?.text} />
            <ProseToggle row={row} item={item} open={open} />
          </div>
        ) : (
          <div class="line">
            <ToolLine row={row} item={item} />
            {figures}
          </div>
        )}
      </Row>
    </>
  );
}

/** A prompt is shown as it was typed. */
function ProseText({ row, whole }: { row: TurnData; whole?: string }): VNode {
  const text = whole ?? row.title;
  if (!text.trim()) return <div class="muted">No text</div>;
  return row.kind === 'prompt' ? <div class="plain">{withFileLinks(text)}</div> : <Markdown text={text} />;
}

function ProseToggle({ row, item, open }: { row: TurnData; item: Item; open: boolean }): VNode | null {
  const { timeline } = useStore();
  const hidden = row.more ? 'more' : row.images ? plural(row.images, 'image') : row.thinking && 'thinking';
  if (!hidden) return null;
  return (
    <div class="more">
      <Link onClick={() => timeline.toggle(item)}>{open ? 'Show less' : `Show ${hidden}`}</Link>
    </div>
  );
}

/** Of several calls, the one that the row names: trouble first, then one that is still running. */
function leadingCall(calls: CallRow[] = []): CallRow | undefined {
  return calls.find((call) => call.outcome && call.outcome !== 'ok') ?? calls.find((call) => !call.outcome) ?? calls[0];
}

function ToolLine({ row, item }: { row: TurnData; item: Item }): VNode {
  const call = leadingCall(row.calls);
  const others = (row.calls?.length ?? 0) - 1;
  const target = call ? call.target || call.tool : oneLine(row.title, 200);
  // Of a path, the folder gives way before the name does.
  const nameAt = call && /^(read|edit)$/.test(call.kind) && !/\s/.test(target) ? target.lastIndexOf('/') + 1 : 0;
  return (
    <>
      <Twistie item={item} icon={row.abandoned ? 'discard' : CALL_ICONS[call!.kind]} />
      {call?.target && <span class="tool-name ellipsis">{call.tool}</span>}
      <span
        class="target"
        title={[row.abandoned && 'Abandoned by a rewind:', call?.tool, target].filter(Boolean).join(' ')}
      >
        {nameAt > 0 && <span class="folder ellipsis">{target.slice(0, nameAt)}</span>}
        <span class="ellipsis">{target.slice(nameAt)}</span>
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

function MissMark({ miss, rail }: { miss: Miss; rail: RailState }): VNode {
  const cost = miss.dollars === undefined ? 'an unknown price' : formatDollars(miss.dollars);
  const label = `Cache miss, ${MISS_CAUSES[miss.cause]}: ${formatTokens(miss.tokens)} tokens written again for ${cost}`;
  return (
    <Aside class="miss" rail={rail} icon="zap" label={label}>
      <span class="ellipsis" title={label}>
        Cache miss · {MISS_CAUSES[miss.cause]}
      </span>
      <span class="figures">{miss.dollars === undefined ? formatTokens(miss.tokens) : cost}</span>
    </Aside>
  );
}

function labelOf(row: TurnData, pinned: boolean): string {
  const calls = row.calls?.map((call) =>
    [call.tool, call.target, call.outcome !== 'ok' && call.outcome, call.detail].filter(Boolean).join(' '),
  );
  const what = calls?.join('; ') || `${row.kind === 'prompt' ? 'You' : 'Claude'}: ${oneLine(row.title, 200)}`;
  const size = `${row.estimated ? 'about ' : ''}${formatTokens(row.tokens)} tokens`;
  return [`Turn ${row.n}`, what, size, pinned && 'pinned', row.abandoned && 'abandoned'].filter(Boolean).join(', ');
}
