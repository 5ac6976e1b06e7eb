import { Failure } from './failure';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

export interface Model {
  id: string;
  line: string;
  window: number;
  maxOutput: number;
  minCached: number;
  charsPerToken: number;
  thinkingTypes: string[];
  /** Thinking types that are refused above effort `high`. */
  lowEffortTypes: string[];
  thinksByDefault: boolean;
  keepsOldThinking: boolean;
  checksPrefix: boolean;
  forcesTools: boolean;
  takesSystemMessages: boolean;
  takesPrefill: boolean;
  /** Absent where the model takes no effort. */
  defaultEffort?: string;
}

const CURRENT = {
  window: 1_000_000,
  maxOutput: 128_000,
  minCached: 512,
  charsPerToken: 2.5,
  thinkingTypes: ['adaptive'],
  lowEffortTypes: [],
  thinksByDefault: true,
  keepsOldThinking: true,
  checksPrefix: true,
  forcesTools: false,
  takesSystemMessages: true,
  takesPrefill: false,
  defaultEffort: 'high',
};
const MEDIUM = { defaultEffort: 'medium' };
const V5 = { checksPrefix: false, forcesTools: true, thinkingTypes: ['adaptive', 'disabled'] };
const V4_7 = { ...V5, thinksByDefault: false, takesSystemMessages: false };
const V4_6 = { ...V4_7, charsPerToken: 3.25, thinkingTypes: ['adaptive', 'disabled', 'enabled'] };

const DIFFERENCES: Record<string, Partial<Model>> = {
  'opus-5-6': MEDIUM,
  'sonnet-5-6': MEDIUM,
  'fable-5-2': {},
  'haiku-5-5': { ...MEDIUM, thinkingTypes: ['adaptive', 'disabled'], lowEffortTypes: ['disabled'], forcesTools: true },
  'opus-5-5': MEDIUM,
  'sonnet-5-5': { thinkingTypes: ['adaptive', 'between_tools'], lowEffortTypes: ['between_tools'] },
  'fable-5-1': {},
  'opus-5': { ...V5, lowEffortTypes: ['disabled'] },
  'sonnet-5': { ...V5, minCached: 1024, takesSystemMessages: false },
  'fable-5': { ...V5, thinkingTypes: ['adaptive'] },
  'opus-4-8': { ...V4_7, minCached: 1024, takesSystemMessages: true },
  'opus-4-7': { ...V4_7, minCached: 2048 },
  'sonnet-4-6': { ...V4_6, minCached: 1024 },
  'opus-4-6': { ...V4_6, minCached: 4096 },
  'haiku-4-5-20251001': {
    ...V4_6,
    window: 200_000,
    maxOutput: 64_000,
    minCached: 4096,
    thinkingTypes: ['enabled', 'disabled'],
    keepsOldThinking: false,
    takesPrefill: true,
    defaultEffort: undefined,
  },
};

export const MODELS: Model[] = Object.entries(DIFFERENCES).map(([name, differences]) => ({
  ...CURRENT,
  ...differences,
  id: `claude-${name}`,
  line: name.split('-')[0]!,
}));

export function findModel(id: string): Model {
  const model = MODELS.find((known) => known.id === id || known.id === `${id}-20251001`);
  if (!model) throw new Failure(404, `model: ${id}`);
  return model;
}

/** The model as the Models API lists it. */
export function describeModel(model: Model, window = model.window) {
  const support = (names: string[], supported: (name: string) => boolean) =>
    Object.fromEntries(names.map((name) => [name, { supported: supported(name) }]));
  const takesEffort = model.defaultEffort !== undefined;
  const version = model.id.split('-').slice(2, 4).join('.');
  return {
    type: 'model',
    id: model.id,
    display_name: `Claude ${model.line[0]!.toUpperCase()}${model.line.slice(1)} ${version}`,
    line: model.line,
    lifecycle: 'active',
    created_at: new Date(0).toISOString(),
    deprecated_at: null,
    retires_at: null,
    max_input_tokens: window,
    max_tokens: model.maxOutput,
    capabilities: {
      image_input: { supported: true },
      effort: { supported: takesEffort, ...support(EFFORTS, () => takesEffort) },
      thinking: {
        supported: true,
        types: support(['adaptive', 'enabled', 'disabled', 'between_tools'], (type) =>
          model.thinkingTypes.includes(type),
        ),
      },
    },
  };
}
