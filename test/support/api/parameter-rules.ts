// Which parameters go with which model and with each other.
import { reject } from './failure';
import type { Model } from './models';
import { isObject, type Json } from './wire';

export function thinkingType(body: Json, model: Model): string {
  return body.thinking?.type ?? (model.thinksByDefault ? 'adaptive' : 'disabled');
}

export function effortOf(body: Json, model: Model): string | undefined {
  return body.output_config?.effort ?? model.defaultEffort;
}

export function checkParameters(body: Json, model: Model): void {
  const type = thinkingType(body, model);
  const forced = ['tool', 'any'].includes(body.tool_choice?.type);
  if (body.max_tokens > model.maxOutput) {
    reject(
      'max_tokens',
      `${body.max_tokens} > ${model.maxOutput}, which is the maximum allowed number of output tokens for ${body.model}`,
    );
  }
  if (body.max_tokens === 0 && (body.stream || type === 'enabled' || body.output_config?.format || forced)) {
    reject(
      'max_tokens',
      '0 cannot be used with stream, enabled thinking, output_config.format or a forced tool_choice',
    );
  }
  checkThinking(body, model, type);
  if (forced && (!model.forcesTools || type === 'enabled')) {
    reject('tool_choice', 'type "tool" and "any" are not supported for this model.');
  }
  checkTools(body.tools ?? []);
}

function checkThinking(body: Json, model: Model, type: string): void {
  if (!model.thinkingTypes.includes(type)) {
    reject(
      '',
      type === 'adaptive'
        ? 'adaptive thinking is not supported on this model'
        : `"thinking.type.${type}" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort" to control thinking behavior.`,
    );
  }
  const effort = effortOf(body, model);
  if (effort && !model.defaultEffort) reject('', 'This model does not support the effort parameter.');
  if (model.lowEffortTypes.includes(type) && (effort === 'xhigh' || effort === 'max')) {
    reject('', `"thinking.type.${type}" is not supported at effort "${effort}".`);
  }
  if (type !== 'enabled') return;
  const budget = body.thinking.budget_tokens;
  if (budget < 1024) reject('thinking.enabled.budget_tokens', 'Input should be greater than or equal to 1024');
  if (budget >= body.max_tokens) reject('', '`max_tokens` must be greater than `thinking.budget_tokens`.');
}

function checkTools(tools: Json[]): void {
  if (new Set(tools.map((tool) => tool.name)).size < tools.length) reject('tools', 'Tool names must be unique.');
  tools.forEach(({ input_schema: schema }, index) => {
    const path = `tools.${index}.input_schema`;
    if (schema.type !== 'object') reject(`${path}.type`, "Input should be 'object'");
    if (schema.oneOf || schema.allOf || schema.anyOf) {
      reject(path, 'input_schema does not support oneOf, allOf, or anyOf at the top level');
    }
    checkKeywords(schema, path);
  });
}

const words = (text: string) => new Set(text.split(/\s+/));
const SCHEMA_MAPS = words('properties patternProperties dependentSchemas $defs definitions');
const SCHEMA_HOLDERS = words(`items prefixItems contains additionalProperties propertyNames unevaluatedItems
  unevaluatedProperties allOf anyOf oneOf not if then else`);
const PLAIN_KEYWORDS = words(`$schema $id $ref $anchor $comment type enum const title description default examples
  deprecated readOnly writeOnly format pattern minLength maxLength minimum maximum exclusiveMinimum exclusiveMaximum
  multipleOf minItems maxItems uniqueItems minContains maxContains required dependentRequired minProperties
  maxProperties contentEncoding contentMediaType`);

function checkKeywords(schema: unknown, path: string): void {
  if (!isObject(schema)) return;
  for (const [keyword, value] of Object.entries(schema)) {
    const at = `${path}.${keyword}`;
    if (SCHEMA_MAPS.has(keyword)) for (const name in value) checkKeywords(value[name], `${at}.${name}`);
    else if (SCHEMA_HOLDERS.has(keyword)) for (const inner of [value].flat()) checkKeywords(inner, at);
    else if (!PLAIN_KEYWORDS.has(keyword)) reject(at, 'not a JSON Schema keyword');
  }
}
