import type { Prompt } from './prompt';
import type { Json } from './wire';

/** Compares a request with the earlier one that it names, as the API's cache diagnostics do. */
export class Diagnostics {
  private readonly earlier = new Map<
    string,
    { model: string; tools: string; system: string; key: string; tokens: number }
  >();

  diagnose(prompt: Prompt, messageId: string): Json | null {
    if (!prompt.body.diagnostics) return null;
    const { model, toolsKey, systemKey, parts, tokens } = prompt;
    this.earlier.set(messageId, {
      model: model.id,
      tools: toolsKey,
      system: systemKey,
      key: parts.at(-1)!.key,
      tokens,
    });
    const previousId = prompt.body.diagnostics.previous_message_id;
    if (!previousId) return null;
    const previous = this.earlier.get(previousId);
    if (!previous) return { cache_miss_reason: { type: 'previous_message_not_found' } };
    if (parts.some((part) => part.key === previous.key)) return null;
    let type = 'messages_changed';
    if (previous.system !== systemKey) type = 'system_changed';
    if (previous.tools !== toolsKey) type = 'tools_changed';
    if (previous.model !== model.id) type = 'model_changed';
    return { cache_miss_reason: { type, cache_missed_input_tokens: previous.tokens } };
  }
}
