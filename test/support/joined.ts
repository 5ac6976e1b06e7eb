import { Conversation } from '../../src/conversation/conversation';

const GAP = 10 * 60_000;

/** The parts end to end, over and over, as one conversation that was never compacted. */
export function joined(parts: readonly Conversation[], turns: number): Conversation {
  const whole = new Conversation(parts[0]!.start);
  let now = whole.start.at;
  for (let index = 0; ; index++) {
    const part = parts[index % parts.length]!;
    const before = whole.turns.length;
    const shift = now + GAP - part.turns[0]!.event.at;
    for (const event of part.events) {
      const at = event.at + shift;
      if (event.type === 'request') {
        if (whole.turns.length >= turns) return whole;
        whole.apply({ ...event, at });
      } else if (
        event.type === 'prompt' ||
        event.type === 'reply' ||
        event.type === 'toolResult' ||
        event.type === 'note'
      )
        whole.apply({ ...event, at, turn: event.turn + before });
      else continue;
      now = Math.max(now, at);
    }
  }
}
