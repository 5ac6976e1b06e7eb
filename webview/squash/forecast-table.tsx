import type { VNode } from 'preact';
import type { Forecast, Reading, ReadingForecast } from '../../src/cache/types';
import { formatTokens } from '../../src/conversation/format';
import { aboutDollars, paybackOf } from '../wording';

const READINGS: Record<Reading, string> = { stayWarm: 'stay warm', expire: 'expire' };

export function ForecastTable({ forecast }: { forecast: Forecast }): VNode {
  const { readings, tokensBefore, tokensAfter, savingDollars, summaryDollars, thinkingDropped } = forecast;
  const grows = tokensAfter > tokensBefore;
  const fact = (name: string, value: string): VNode => (
    <tr>
      <th scope="row">{name}</th>
      <td colSpan={readings.length}>{value}</td>
    </tr>
  );
  const perReading = (name: string, value: (reading: ReadingForecast) => string): VNode => (
    <tr>
      <th scope="row">{name}</th>
      {readings.map((reading) => (
        <td>{value(reading)}</td>
      ))}
    </tr>
  );
  return (
    <>
      <table class="facts estimates">
        <tbody>
          {fact('Context', `${formatTokens(tokensBefore)} → ~${formatTokens(tokensAfter)}`)}
          {thinkingDropped > 0 && fact('Thinking dropped', `~${formatTokens(thinkingDropped)}`)}
          {!!summaryDollars && fact('Summary', aboutDollars(summaryDollars))}
          {fact(
            grows ? 'Adds per request' : 'Saves per request',
            aboutDollars(savingDollars && (grows ? -savingDollars : savingDollars)),
          )}
        </tbody>
        <tbody>
          {readings.length > 1 && (
            <tr title="The API does not say whether reading a long prefix keeps the cache entries inside it alive.">
              <th scope="row">If old entries</th>
              {readings.map(({ reading }) => (
                <th scope="col">{READINGS[reading]}</th>
              ))}
            </tr>
          )}
          {perReading('Cache read', ({ cacheRead }) => `~${formatTokens(cacheRead)}`)}
          {perReading('Cache write', ({ cacheWrite }) => `~${formatTokens(cacheWrite)}`)}
          {perReading('Next request', ({ dollars }) => aboutDollars(dollars))}
          {!grows &&
            perReading('Pays back', (reading) =>
              readings.length > 1 ? paybackOf(reading).replace(/^in (\S+).*/, '$1 req.') : paybackOf(reading),
            )}
        </tbody>
        <tbody>{fact('Next request, unchanged', aboutDollars(forecast.unchangedDollars))}</tbody>
      </table>
      {forecast.cold && <div class="muted small">The cache is cold already, so this breaks nothing.</div>}
    </>
  );
}
