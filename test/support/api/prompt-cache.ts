import type { Part, Prompt } from './prompt';
import type { Usage } from './wire';

const LIFETIMES = { '5m': 5 * 60_000, '1h': 60 * 60_000 };
const LOOKBACK = 20;

/** The documentation leaves open whether a hit renews only the longest entry, or also the shorter ones inside it. */
export type Renewal = 'expire' | 'stayWarm';

export class PromptCache {
  private readonly entries = new Map<string, { lifetime: number; usedAt: number }>();

  constructor(private readonly renewal: Renewal) {}

  /** What the prompt would be billed. Changes nothing. */
  quote(prompt: Prompt, now: number): Usage {
    const { read, writes } = this.plan(prompt, now);
    const lastHour = writes.findLast((part) => part.ttl === '1h')?.end ?? read;
    const last = writes.at(-1)?.end ?? read;
    return {
      input_tokens: prompt.tokens - last,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: last - read,
      cache_creation: { ephemeral_1h_input_tokens: lastHour - read, ephemeral_5m_input_tokens: last - lastHour },
      output_tokens: 0,
    };
  }

  /** Renews what the prompt reads and stores what it writes. */
  use(prompt: Prompt, now: number): void {
    const { hit, writes } = this.plan(prompt, now);
    for (const part of prompt.parts.slice(this.renewal === 'stayWarm' ? 0 : hit, hit + 1)) {
      if (this.isLive(part, now)) this.entries.get(part.key)!.usedAt = now;
    }
    for (const part of writes) this.entries.set(part.key, { lifetime: LIFETIMES[part.ttl!], usedAt: now });
  }

  clear(): void {
    this.entries.clear();
  }

  private plan({ parts, model }: Prompt, now: number): { hit: number; read: number; writes: Part[] } {
    let hit = -1;
    parts.forEach((marker, index) => {
      if (!marker.ttl) return;
      for (let at = index; at > hit && marker.position - parts[at]!.position < LOOKBACK; at--) {
        if (this.isLive(parts[at]!, now)) hit = at;
      }
    });
    // A marker inside the prefix that was read creates no entry.
    const writes = parts.filter((part, index) => part.ttl && index > hit && part.end >= model.minCached);
    return { hit, read: parts[hit]?.end ?? 0, writes };
  }

  private isLive(part: Part, now: number): boolean {
    const entry = this.entries.get(part.key);
    return entry !== undefined && now < entry.usedAt + entry.lifetime;
  }
}
