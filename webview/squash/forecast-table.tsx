import type { VNode } from 'preact';
import type { Forecast, Renewal, RequestForecast } from '../../src/cache/cache-figures';
import { formatShare, formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn, type Term } from '../../src/conversation/meanings';
import { OUT_OF_REACH } from '../client-wording';
import { aboutDollars, paybackOf } from '../wording';

const RENEWALS: Record<Renewal, string> = { stayWarm: 'stay warm', expire: 'expire' };

function Fact({ name, term, values }: { name: string; term?: Term; values: string[] }): VNode {
  return (
    <tr title={meaningsIn(term ?? name)}>
      <th scope="row">{name}</th>
      {values.map((value) => (
        <td class="estimate">{value}</td>
      ))}
    </tr>
  );
}

export function ForecastTable({ forecast }: { forecast: Forecast }): VNode {
  const { tokensBefore, tokensAfter, savingDollars, summaryDollars, thinkingDropped, client } = forecast;
  const grows = (savingDollars ?? tokensBefore - tokensAfter) < 0;
  return (
    <>
      <table class="facts">
        <tbody>
          <Fact name="Context" values={[`${formatTokens(tokensBefore)} → ~${formatTokens(tokensAfter)}`]} />
          {client && (
            <Fact
              name="Of the window"
              values={[`${formatShare(tokensBefore, client.window)} → ~${formatShare(tokensAfter, client.window)}`]}
            />
          )}
          {thinkingDropped > 0 && <Fact name="Thinking dropped" values={[`~${formatTokens(thinkingDropped)}`]} />}
          {!!summaryDollars && <Fact name="Summary" values={[aboutDollars(summaryDollars)]} />}
        </tbody>
      </table>
      <NextRequest renewals={forecast.renewals} paysBack={!grows} />
      <table class="facts">
        <tbody>
          <Fact name="Without this change" values={[aboutDollars(forecast.unchangedDollars)]} />
          <Fact
            name={grows ? 'Adds per request' : 'Saves per request'}
            values={[aboutDollars(savingDollars && Math.abs(savingDollars))]}
          />
        </tbody>
      </table>
      {client?.isOutOfReach && <div class="muted small">{OUT_OF_REACH}</div>}
      {client && <div class="muted small">Dollars are at API prices.</div>}
      {forecast.cold && (
        <div class="muted small" title={meaningOf('cache', 'cold')}>
          The cache is cold already, so this breaks nothing.
        </div>
      )}
    </>
  );
}

function NextRequest({ renewals, paysBack }: { renewals: Forecast['renewals']; paysBack: boolean }): VNode {
  const each = (value: (renewal: RequestForecast) => string): string[] => renewals.map(value);
  const isSettled = renewals.length === 1;
  return (
    <table class="facts">
      <tbody>
        {!isSettled && (
          <tr title={meaningOf('old entries')}>
            <th scope="row">If old entries</th>
            {renewals.map(({ renewal }) => (
              <th scope="col">{RENEWALS[renewal]}</th>
            ))}
          </tr>
        )}
        <Fact name="Cache read" values={each(({ cacheRead }) => `~${formatTokens(cacheRead)}`)} />
        <Fact name="Cache write" values={each(({ cacheWrite }) => `~${formatTokens(cacheWrite)}`)} />
        {paysBack && isSettled && <Fact name="Pays back" values={each(paybackOf)} />}
        {paysBack && !isSettled && (
          <Fact
            name="Requests to pay back"
            term="pays back"
            values={each((renewal) => String(renewal.paybackRequests ?? paybackOf(renewal)))}
          />
        )}
        <Fact name="Next request" values={each(({ dollars }) => aboutDollars(dollars))} />
      </tbody>
    </table>
  );
}
