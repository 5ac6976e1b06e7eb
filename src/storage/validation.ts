// Checks stored records against the events' own schemas, a head apart from its body.

import * as z from 'zod';
import { LogEvent } from '../conversation/events';

const head = z.discriminatedUnion(
  'type',
  LogEvent.options.map(({ shape }) => z.object({ ...shape, body: z.unknown() }).omit({ body: true })) as never,
);
const bodies = new Map<unknown, z.ZodType>(
  LogEvent.options.flatMap(({ shape }) => ('body' in shape ? [[shape.type.value, shape.body] as const] : [])),
);

/** Never touches the body. */
export function headProblem(event: object): string | undefined {
  return problemOf(head, event, []);
}

export function bodyProblem(event: { type?: unknown }, body: unknown): string | undefined {
  const schema = bodies.get(event.type);
  return schema && problemOf(schema, body, ['body']);
}

function problemOf(schema: z.ZodType, value: unknown, path: string[]): string | undefined {
  const issue = schema.safeParse(value).error?.issues[0];
  return issue && `"${[...path, ...issue.path].join('.')}" is missing or wrong`;
}
