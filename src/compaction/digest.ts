import type { Estimator } from '../cache/estimate';
import { isAnswer, type Turn } from '../conversation/turn';
import { wordsOf } from './passages';
import { opening } from './quoting';

export function digestOf(turns: readonly Turn[], room: number, estimator: Estimator): string {
  const answers = turns.filter(isAnswer).slice(-10);
  const text = answers
    .map((turn) => `Turn ${turn.n}: ${opening(wordsOf(turn), (room * 3) / answers.length)}`)
    .join('\n');
  return estimator.text(text) > 0 ? text : 'These turns stated no finding.';
}
