// Reads a request as the model would: one row of parts, with each thinking block checked against what precedes it.
import { countTokens, digest, sortedJson, spell } from './content';
import { reject } from './failure';
import { checkMessages } from './message-rules';
import { findModel, type Model } from './models';
import { checkParameters, effortOf, thinkingType } from './parameter-rules';
import { checkShape } from './shape-rules';
import { readClaim, type Claim } from './signature';
import { BINDING_BETA, blocksOf, isThinking, mergeMessages, type Json, type MergedMessage, type Placed } from './wire';

const MAX_MARKERS = 4;

export interface PromptOptions {
  /** Counts a tool definition, a system block or a content block. */
  countTokens?: (block: Json) => number;
  /** Replaces every model's context window. */
  window?: number;
}

/** A tool, system block or content block. `key` and `end` cover the whole prompt up to and including it. */
export interface Part {
  key: string;
  end: number;
  position: number;
  type: string;
  path: string;
  ttl?: '5m' | '1h';
}

export class Prompt {
  readonly body: Json;
  readonly model: Model;
  readonly parts: Part[] = [];
  readonly transformations: { type: string; path: string; reason: string }[] = [];
  /** The cache keys at the end of the tools and of the system prompt. */
  readonly toolsKey: string;
  readonly systemKey: string;
  /** What a thinking block of the reply is bound to. */
  fingerprint = '';
  lastThinking: string | undefined;
  private key: string;

  /** Throws the `Failure` that the API would answer with. */
  constructor(
    body: unknown,
    readonly betas: string[],
    private readonly options: PromptOptions,
    countOnly = false,
  ) {
    checkShape(body, betas, countOnly);
    this.body = body;
    this.model = findModel(body.model);
    const messages = mergeMessages(body.messages);
    checkParameters(body, this.model);
    checkMessages(body, messages, this.model, countOnly);

    this.key = `${this.model.id} ${betas.toSorted().join()}`;
    (body.tools ?? []).forEach((block: Json, index: number) => this.add('tools', { block, path: `tools.${index}` }));
    this.toolsKey = this.key;
    this.key += body.speed ?? 'standard';
    blocksOf(body.system).forEach((block, index) => this.add('prompt', { block, path: `system.${index}` }));
    this.systemKey = this.key;
    this.key += this.messageSettings(messages);
    this.addMessages(messages);
    this.checkMarkers();

    const window = options.window ?? this.model.window;
    if (!countOnly && this.tokens > window) reject('', `prompt is too long: ${this.tokens} tokens > ${window} maximum`);
  }

  get tokens(): number {
    return this.parts.at(-1)?.end ?? 0;
  }

  count(block: Json): number {
    return this.options.countTokens?.(block) ?? countTokens(block, this.model);
  }

  /** The settings whose change costs the cached messages. */
  private messageSettings(messages: MergedMessage[]): string {
    const { body, model } = this;
    const isImage = (block: Json) => block.type === 'image';
    const hasImages = messages.some(({ blocks }) =>
      blocks.some(({ block }) => isImage(block) || blocksOf(block.content).some(isImage)),
    );
    const choice = body.tool_choice ?? { type: 'auto' };
    return sortedJson([
      choice,
      thinkingType(body, model),
      body.thinking?.budget_tokens,
      effortOf(body, model),
      hasImages,
    ]);
  }

  private addMessages(messages: MergedMessage[]): void {
    const lastPrompt = messages.findLastIndex(
      ({ role, blocks }) => role === 'user' && blocks[0]!.block.type !== 'tool_result',
    );
    messages.forEach(({ role, blocks }, index) => {
      const claims = blocks.map(({ block, path }) => (isThinking(block) ? readClaim(block, path) : undefined));
      blocks.forEach((placed, at) => {
        const claim = claims[at];
        if (!claim) return this.add(role, placed);
        checkUnmodified(placed, claim, claims[at - 1], claims[at + 1]);
        if (!this.model.keepsOldThinking && index < lastPrompt) return;
        if (!this.admits(claim, placed.path)) return;
        this.lastThinking = claim.id;
        this.push(claim.id, claim.tokens, placed);
      });
    });
  }

  private admits(claim: Claim, path: string): boolean {
    const drop = (reason: string) => {
      this.transformations.push({ type: 'thinking_dropped', path, reason });
      return false;
    };
    if (claim.line !== this.model.line) return drop('model_binding_mismatch');
    const follows = this.lastThinking === undefined || this.lastThinking === claim.previous;
    if (!this.model.checksPrefix || (follows && claim.prefix === this.fingerprint)) return true;
    if (this.body.thinking?.block_binding?.prefix_mismatch_behavior === 'drop_block')
      return drop('prefix_binding_mismatch');
    const needsBeta = this.betas.includes(BINDING_BETA)
      ? ''
      : ` That setting requires the \`${BINDING_BETA}\` value in the \`anthropic-beta\` header.`;
    reject(
      path,
      `Invalid \`signature\` in \`thinking\` block. The block is bound to a different conversation. Remove the block, or set \`thinking.block_binding.prefix_mismatch_behavior\` to "drop_block".${needsBeta}`,
    );
  }

  private add(owner: string, placed: Placed): void {
    const { block } = placed;
    if (block.defer_loading) return;
    const exact = digest(spell(block, JSON.stringify));
    const hasFreeJson = owner === 'tools' || block.type === 'tool_use';
    this.fingerprint = extendFingerprint(this.fingerprint, owner, block, hasFreeJson ? undefined : exact);
    this.push(owner + exact, this.count(block), placed);
  }

  private push(identity: string, tokens: number, { block, path }: Placed): void {
    const last = this.parts.at(-1);
    const continuesRun = last?.type === block.type && (block.type === 'tool_use' || block.type === 'tool_result');
    this.key = digest(this.key + identity);
    this.parts.push({
      key: this.key,
      end: this.tokens + tokens,
      position: (last?.position ?? 0) + (continuesRun ? 0 : 1),
      type: block.type,
      path,
      ttl: block.cache_control ? (block.cache_control.ttl ?? '5m') : undefined,
    });
  }

  private checkMarkers(): void {
    const automatic = this.body.cache_control;
    const found = this.parts.filter((part) => part.ttl).length + (automatic ? 1 : 0);
    if (found > MAX_MARKERS) {
      reject('', `A maximum of ${MAX_MARKERS} blocks with cache_control may be provided. Found ${found}.`);
    }
    if (automatic) {
      const last = this.parts.findLast((part) => !isThinking(part))!;
      const ttl = automatic.ttl ?? '5m';
      if (last.ttl && last.ttl !== ttl) reject('cache_control', `ttl differs from that of ${last.path}`);
      last.ttl = ttl;
    }
    const markers = this.parts.filter((part) => part.ttl);
    const late = markers.find((part, index) => part.ttl === '1h' && markers[index - 1]?.ttl === '5m');
    if (late) reject(late.path, "a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block.");
  }
}

export function extendFingerprint(
  fingerprint: string,
  owner: string,
  block: Json,
  content = digest(spell(block, sortedJson)),
): string {
  return digest(fingerprint + owner + content);
}

function checkUnmodified({ block, path }: Placed, claim: Claim, left?: Claim, right?: Claim): void {
  if (claim.text === digest(block.thinking ?? '') && claim.left === left?.id && claim.right === right?.id) return;
  reject(
    path,
    '`thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified. These blocks must remain as they were in the original response.',
  );
}
