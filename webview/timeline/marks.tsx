import './marks.css';
import type { VNode } from 'preact';
import { meaningOf, withMeanings } from '../../src/conversation/meanings';
import { formatRange } from '../../src/conversation/range';
import type { Suggestion } from '../../src/strategy/advice';
import type { PinRow, ProposalRow } from '../../src/views';
import { appliesLive } from '../client-wording';
import { Action, classes, Countdown, Link, Unseen } from '../controls/parts';
import { useFields, useQuote, useStore } from '../state/hooks';
import type { Store } from '../state/store';
import { capitalized, frees, nextRequest, nextRequestCost, turnsLabel } from '../wording';
import { railState, type RailState, slotAbove } from './rail';
import { Aside } from './row';

interface SlotMarks {
  rail: RailState;
  drawsTurn: boolean;
  pins?: PinRow[];
  quiet?: Suggestion[];
  proposals?: ProposalRow[];
  endsCache: boolean;
  /** Which of the forecast's renewals breaks the cache here, or -1. */
  breakIndex: number;
}

function marksOf(store: Store, slot: number): SlotMarks {
  const { outline, pins, proposals, quietMarks, forecast } = store.timeline;
  const cover = outline.coverAt(slot);
  const cachedThrough = store.state.header.value?.cache.cachedThrough ?? -1;
  const renewals = forecast.value?.cold === false ? forecast.value.renewals : [];
  const breaks = renewals.filter((renewal) => renewal.cachedThrough < cachedThrough);
  // Under a preview the cache's end has no row to stand by, and the break says more.
  const showsEnd = cachedThrough >= 0 && !(breaks.length > 0 && outline.coverAt(cachedThrough)?.kind === 'preview');
  return {
    rail: cover && outline.isOpen(cover) ? 'out' : railState(store, outline.drawnThrough(slot)),
    drawsTurn: outline.itemsAt(slot).at(-1)?.kind === 'turn',
    pins: pins.value.get(slot),
    quiet: quietMarks.value.get(slot),
    proposals: proposals.value.get(slot),
    endsCache: showsEnd && slotAbove(store, cachedThrough) === slot,
    breakIndex: renewals.findIndex(
      (renewal) => breaks.includes(renewal) && slotAbove(store, renewal.cachedThrough) === slot,
    ),
  };
}

/** What is drawn under the rows of a slot. */
export function Marks({ slot }: { slot: number }): VNode {
  const store = useStore();
  const { rail, drawsTurn, pins, quiet, proposals, endsCache, breakIndex } = useFields(
    () => marksOf(store, slot),
    [store.timeline, slot],
  );
  // A pinned turn that is in sight carries its own pin.
  const shownPins = pins?.filter((pin) => pin.text !== undefined || !drawsTurn || pin.turn !== slot);
  return (
    <>
      {shownPins?.map((pin) => (
        <PinMark pin={pin} rail={rail} />
      ))}
      {quiet?.map((mark) => (
        <QuietMark mark={mark} rail={rail} />
      ))}
      {proposals?.map((proposal) => (
        <ProposalMark proposal={proposal} rail={rail} />
      ))}
      {endsCache && <CacheMark slot={slot} />}
      {breakIndex >= 0 && (
        // Without a preview it takes no room, so that rows do not move under the mouse while a range is dragged.
        <div class={classes('break-mark', store.state.preview.value !== null && 'roomy')} data-break-mark>
          <span title={meaningOf('cache breaks', breakIndex === 0 ? 'cache' : 'old entries')}>
            {breakIndex === 0 ? 'cache breaks here' : 'breaks here if old entries expire'}
          </span>
        </div>
      )}
    </>
  );
}

function PinMark({ pin, rail }: { pin: PinRow; rail: RailState }): VNode {
  const store = useStore();
  const remedy =
    pin.text !== undefined && appliesLive(store.state.header.value?.client)
      ? 'Claude gets it with your next prompt.'
      : 'A squash over it takes it in.';
  return (
    <Aside class="pin" rail={rail} icon="pinned">
      <Unseen>Pinned:</Unseen>
      <span class="plain spacer" title={meaningOf('pin')}>
        {pin.text ?? <Link onClick={() => store.timeline.jumpTo(pin.turn)}>Turn {pin.turn} is pinned</Link>}
        {pin.unsent && (
          <div class="muted small">Not in the context. {pin.turn > store.state.clearedThrough.value && remedy}</div>
        )}
      </span>
      <Action icon="close" label="Unpin" onClick={() => store.post({ type: 'unpin', id: pin.id })} />
    </Aside>
  );
}

function QuietMark({ mark, rail }: { mark: Suggestion; rail: RailState }): VNode {
  const { selection, viewport } = useStore().timeline;
  const forecast = useQuote(mark);
  const price = forecast ? ` ${frees(forecast)}. ${nextRequest(forecast)}.` : '';
  const label = `${capitalized(turnsLabel(mark))}: ${mark.reason}.${price}`;
  const select = (): void => {
    viewport.hold();
    selection.set(mark);
  };
  return (
    <Aside class="quiet" rail={rail} icon="fold">
      <Link title={withMeanings(label)} onClick={select}>
        {formatRange(mark)} · {mark.reason}
      </Link>
      <span class="figures estimate">{forecast && nextRequestCost(forecast)}</span>
    </Aside>
  );
}

function ProposalMark({ proposal, rail }: { proposal: ProposalRow; rail: RailState }): VNode {
  const store = useStore();
  const { id, until, title, freeAt } = proposal;
  // What is queued may be a trim, and its title then says so.
  const heading = `${until === 'cold' ? 'Queued:' : 'Proposed squash of'} ${turnsLabel(proposal)}`;
  return (
    <Aside class="proposal" rail={rail} icon={until === 'cold' ? 'watch' : 'git-pull-request'}>
      <div class="heading" title={meaningOf(until === 'cold' ? 'apply when free' : 'squash')}>
        {heading}
      </div>
      <div class="conclusion-title">{title}</div>
      <div class="links">
        <Link onClick={() => store.post({ type: 'reviewProposal', id })}>Review</Link>
        <Link onClick={() => store.post({ type: 'withdrawProposal', id })}>
          {until === 'cold' ? 'Withdraw' : 'Dismiss'}
        </Link>
        {freeAt !== undefined && (
          <span
            class="muted"
            title="Each request renews the cache, and starts this again. Nothing is spent on keeping it warm."
          >
            Free in <Countdown until={freeAt} />
          </span>
        )}
      </div>
    </Aside>
  );
}

function CacheMark({ slot }: { slot: number }): VNode {
  const store = useStore();
  const { outline } = store.timeline;
  const through = store.state.header.value?.cache.cachedThrough ?? -1;
  const rail = railState(store, through);
  const isInFold = outline.drawnThrough(slot) !== through && !outline.coverAt(through);
  const place = isInFold ? `turn ${through}` : 'here';
  // It stays under a selection that would break the cache, so that no row moves under the mouse.
  const warm = rail === 'cached' ? `cache holds to ${place}` : `without this squash, cached to ${place}`;
  const text = rail === 'expired' ? `cache held to ${place}, now expired` : warm;
  return (
    <div class={`cache-mark ${rail}`} data-cache-mark={through} title={meaningOf('cache')}>
      <span class="rail" />
      <span class="ellipsis">{text}</span>
    </div>
  );
}
