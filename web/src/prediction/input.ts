// Holds an input to the shape of the neutral one, so that a step never sees a type that it does not expect.

/** Copies `input`, and takes what it leaves out from `neutral`. Throws if a field is unknown or of another type. */
export function conform(input: unknown, neutral: unknown, path = 'input'): unknown {
  if (input === undefined) return neutral;
  if (kindOf(input) !== kindOf(neutral)) throw new Error(`\`${path}\` must be ${kindOf(neutral)}`);
  if (typeof input === 'number' && !Number.isFinite(input)) throw new Error(`\`${path}\` must be finite`);
  if (typeof neutral !== 'object' || !neutral) return input;

  const given = input as Record<string, unknown>;
  const extra = Object.keys(given).find((key) => !Object.hasOwn(neutral, key));
  if (extra !== undefined) throw new Error(`\`${path}.${extra}\` is not in the neutral input`);
  const fields = Object.entries(neutral).map(
    ([key, value]) => [key, conform(given[key], value, `${path}.${key}`)] as const,
  );
  return Array.isArray(neutral) ? fields.map(([, value]) => value) : Object.fromEntries(fields);
}

function kindOf(value: unknown): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' ? 'an object' : `a ${typeof value}`;
}
