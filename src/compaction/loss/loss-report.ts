/** Something that mattered in a range and is not in its conclusion. */
export interface Loss {
  kind: 'name' | 'path' | 'line' | 'value' | 'error' | 'prompt';
  text: string;
  turn: number;
  /** The sentence that it stood in, which is what keeping it adds. */
  sentence?: string;
}

export interface LossReport {
  /** Most important first. A `prompt` is one that was cut to an excerpt. */
  missing: Loss[];
  /** How many more there are than `missing` lists. */
  omitted: number;
  /** Names and paths in the summary that occur nowhere in the conversation. */
  invented: string[];
}
