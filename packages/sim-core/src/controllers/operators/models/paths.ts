const wordsOf = (text: string) => text.match(/\S+/g) ?? [];

/** The paths of some fields of one map: `under("spec.storage", "size className")`. */
export const under = (parent: string, fields: string): string[] => wordsOf(fields).map((field) => `${parent}.${field}`);

/** A template that copies those fields of a map, where it has them. */
export const copied = (parent: string, fields: string): Record<string, string> =>
  Object.fromEntries(wordsOf(fields).map((field) => [field, `\${${parent}.?${field}}`]));
