// Turns whose true size is known: what one recorded request added to the one before.

import { IMAGE_LIMITS, type Tokenizer, tokenizerOf } from '../src/models/estimate';
import { countBlocks, FEATURES } from '../src/models/text-features';
import { imageTokens } from '../src/models/image-tokens';
import { type Block, textBlock } from '../src/conversation/blocks';
import type { LogEvent, RequestEvent } from '../src/conversation/events';
import { promptSize } from '../src/conversation/parts';
import { Transcript } from '../src/transcripts/transcript';

export interface Sample {
  file: string;
  tokenizer: Tokenizer;
  blocks: Block[];
  /** Indexed like FEATURES. */
  counts: Int32Array;
  imageTokens: number;
  /** By the API's count. */
  tokens: number;
}

/** Every pair of requests counts, unless a compaction, a rewind or a change of model lies between them. */
export async function samplesOf(files: readonly string[]): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (const file of files) {
    let previous: RequestEvent | undefined;
    let blocks: Block[] = [];
    for (const event of (await Transcript.open(file)).conversation.events) {
      if (event.type === 'rewrite' || event.type === 'rewind') previous = undefined;
      blocks.push(...blocksOf(event));
      if (event.type !== 'request') continue;
      const tokens = previous?.model === event.model ? promptSize(event.usage) - promptSize(previous.usage) : 0;
      if (tokens > 0) samples.push(sampleOf(file, tokenizerOf(event.model), blocks, tokens));
      previous = event;
      blocks = [];
    }
  }
  return samples;
}

export function sampleOf(file: string, tokenizer: Tokenizer, blocks: Block[], tokens: number): Sample {
  const sample = { file, tokenizer, blocks, counts: new Int32Array(FEATURES.length), imageTokens: 0, tokens };
  countBlocks(blocks, sample.counts, (data) => (sample.imageTokens += imageTokens(data, IMAGE_LIMITS[tokenizer])));
  return sample;
}

function blocksOf(event: LogEvent): Block[] {
  switch (event.type) {
    case 'prompt':
    case 'reply':
      return event.body.content;
    case 'toolResult':
      return [{ type: 'tool_result', tool_use_id: event.callId, content: event.body.content }];
    case 'note':
      return [textBlock(event.body.text)];
    default:
      return [];
  }
}
