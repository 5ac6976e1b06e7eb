// Checks of parsed JSON that copy nothing, because they run on every head of a log as it opens.

/** Gives the path to the first wrong value ('' for the value itself), or undefined if all is well. */
export type Check = (value: unknown) => string | undefined;

/** A check for every key, so that a field added to a type does not compile until it is checked. */
export type Shape<T> = { [Key in keyof T]-?: Check };

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const text: Check = (value) => (typeof value === 'string' ? undefined : '');
export const flag: Check = (value) => (typeof value === 'boolean' ? undefined : '');
export const anyObject: Check = (value) => (isObject(value) ? undefined : '');
export const count: Check = (value) => (Number.isSafeInteger(value) && (value as number) >= 0 ? undefined : '');

export function within(limit: number): Check {
  return (value) => (typeof value === 'number' && Math.abs(value) <= limit ? undefined : '');
}

export function optional(check: Check): Check {
  return (value) => (value === undefined ? undefined : check(value));
}

export function oneOf<T extends string>(values: Record<T, true>): Check {
  const allowed = new Set<unknown>(Object.keys(values));
  return (value) => (allowed.has(value) ? undefined : '');
}

export function listOf(check: Check): Check {
  return (value) => {
    if (!Array.isArray(value)) return '';
    for (let index = 0; index < value.length; index++) {
      const wrong = check(value[index]);
      if (wrong !== undefined) return `.${index}${wrong}`;
    }
    return undefined;
  };
}

/** Keys that the shape does not name are let through. */
export function object<T>(shape: Shape<T>): Check {
  const keys = Object.keys(shape);
  const checks = Object.values<Check>(shape);
  return (value) => {
    if (!isObject(value)) return '';
    for (let index = 0; index < keys.length; index++) {
      const wrong = checks[index]!(value[keys[index]!]);
      if (wrong !== undefined) return `.${keys[index]}${wrong}`;
    }
    return undefined;
  };
}

/** For each `type` of a union, the shape of its other keys. */
export type Shapes<T extends { type: string }, Without extends string = never> = {
  [Member in T as Member['type']]: Shape<Omit<Member, 'type' | Without>>;
};

export function byType<T extends { type: string }, Without extends string = never>(shapes: Shapes<T, Without>): Check {
  const checks = new Map<unknown, Check>(
    Object.entries(shapes).map(([type, shape]) => [type, object(shape as object)]),
  );
  return (value) => {
    if (!isObject(value)) return '';
    const check = checks.get(value.type);
    return check ? check(value) : '.type';
  };
}
