// The API server's way of saying that a field is wrong.
import type { FieldPath } from "../../support/input-error.ts";

export interface FieldError {
  path: FieldPath;
  /** The whole text, with the path in front. */
  message: string;
}

export type Errors = Iterable<FieldError>;

/** A key of these maps, as opposed to a field, is written in brackets. */
const RESOURCE_LISTS = new Set<unknown>(["requests", "limits", "min", "max", "default", "defaultRequest"]);

const spell = (path: FieldPath) =>
  path
    .map((key, at) => (typeof key === "number" || RESOURCE_LISTS.has(path[at - 1]) ? `[${key}]` : `.${key}`))
    .join("")
    .slice(1);

const error = (path: FieldPath, ...parts: (string | undefined)[]): FieldError => ({
  path,
  message: [spell(path), ...parts].filter(Boolean).join(": "),
});

export const required = (path: FieldPath, detail?: string) => error(path, "Required value", detail);
export const notAllowed = (path: FieldPath, detail: string) => error(path, "Forbidden", detail);
export const duplicate = (path: FieldPath, value: unknown) => error(path, "Duplicate value", JSON.stringify(value));
export const notFound = (path: FieldPath, value: unknown, detail?: string) =>
  error(path, "Not found", JSON.stringify(value), detail);
export const invalid = (path: FieldPath, value: unknown, detail: string) =>
  error(path, "Invalid value", JSON.stringify(value ?? null), detail);

export const NO_ERRORS: readonly FieldError[] = [];

export function oneOf(path: FieldPath, value: string | undefined, supported: readonly string[]): Errors {
  if (value === undefined || supported.includes(value)) return NO_ERRORS;
  const listed = supported.map((option) => `"${option}"`).join(", ");
  return [error(path, "Unsupported value", JSON.stringify(value), `supported values: ${listed}`)];
}

export const notNegative = (path: FieldPath, value: number | undefined): Errors =>
  value !== undefined && value < 0 ? [invalid(path, value, "must be greater than or equal to 0")] : NO_ERRORS;

export function* eachOf<Item>(
  path: FieldPath,
  items: readonly Item[] | undefined,
  check: (path: FieldPath, item: Item, index: number) => Errors,
): Errors {
  for (const [index, item] of items?.entries() ?? []) yield* check([...path, index], item, index);
}
