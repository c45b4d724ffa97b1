// Templates: JSON in which any text may hold `${CEL}`, and a map with a false `$if` is left out.

import { compileProgram } from "../../../admission/cel/language/compile.ts";
import { CelError, CompileError, OverBudget } from "../../../admission/cel/language/errors.ts";
import { type Activation, define, libraryOf } from "../../../admission/cel/language/library.ts";
import { Meter } from "../../../admission/cel/language/meter.ts";
import { fromJson, isOpaque, toJson } from "../../../admission/cel/language/values.ts";
import { KUBERNETES } from "../../../admission/cel/libraries/dialects.ts";
import { Unmodelled } from "../../../admission/policies/unmodelled.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { isMap } from "../../../support/json.ts";
import { carriedOver } from "../carry-over.ts";

export type Scope = (name: string) => unknown;

/** Gives undefined for what is left out. */
export type Template = (scope: Scope) => unknown;

export interface Vocabulary {
  names: ReadonlySet<string>;
  /** Gives the reason if an expression may not read that. */
  faultOfRead(path: string[]): string | undefined;
}

export class TemplateError extends Error {
  /** In the model's spec. */
  readonly path: FieldPath;

  constructor(path: FieldPath, message: string) {
    super(message);
    this.path = path;
  }
}

const CONDITION = "$if";
const WHOLE = /^\s*\$\{((?:(?!\$\{).)*)\}\s*$/s;
const EMBEDDED = /\$\{([^}]*)\}/;

const merge = define("merge", ["any", "any"], (base, overlay, { meter }) =>
  fromJson(carriedOver(toJson(base, meter), undefined, toJson(overlay, meter))),
);
const library = libraryOf([merge], ...[...KUBERNETES.library.values()].map((overloads) => [...overloads]));

function blaming<Result>(path: FieldPath, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    const isOfCel = [CelError, CompileError, OverBudget, Unmodelled].some((type) => error instanceof type);
    throw isOfCel ? new TemplateError(path, (error as Error).message) : error;
  }
}

function compileExpression(text: string, path: FieldPath, { names, faultOfRead }: Vocabulary): Template {
  function onRead(read: string[]): void {
    const fault = faultOfRead(read);
    if (fault) throw new CompileError(fault);
  }
  const program = blaming(path, () => compileProgram(text, { library, globals: names, onRead, onCall() {} }));
  return (scope) =>
    blaming(path, () => {
      const meter = new Meter();
      // No function of this dialect looks at a policy's context.
      const value = program({ meter, global: (name) => fromJson(scope(name)) } as Activation, []);
      return (isOpaque(value, "optional") && value.payload === undefined ? null : toJson(value, meter)) ?? undefined;
    });
}

function compileText(text: string, path: FieldPath, vocabulary: Vocabulary): Template {
  const whole = WHOLE.exec(text)?.[1];
  if (whole !== undefined) return compileExpression(whole, path, vocabulary);
  const parts = text.split(EMBEDDED).map((part, at): Template => {
    if (at % 2 === 1) return compileExpression(part, path, vocabulary);
    if (part.includes("${")) throw new TemplateError(path, "a ${ is never closed");
    return () => part;
  });
  return (scope) => {
    const values = parts.map((part) => part(scope));
    if (values.every((value) => value !== undefined && typeof value !== "object")) return values.join("");
    throw new TemplateError(path, "an expression inside text must give text or a number");
  };
}

export function compileCondition(source: unknown, path: FieldPath, vocabulary: Vocabulary): (scope: Scope) => boolean {
  const template = compileTemplate(source ?? true, path, vocabulary);
  return (scope) => {
    const value = template(scope);
    if (typeof value === "boolean") return value;
    throw new TemplateError(path, "this must give true or false");
  };
}

export function compileTemplate(source: unknown, path: FieldPath, vocabulary: Vocabulary): Template {
  if (typeof source === "string") return compileText(source, path, vocabulary);
  if (Array.isArray(source)) {
    const items = source.map((item, at) => compileTemplate(item, [...path, at], vocabulary));
    return (scope) => items.map((item) => item(scope)).filter((item) => item !== undefined);
  }
  if (!isMap(source)) return () => source ?? undefined;
  const { [CONDITION]: condition, ...rest } = source;
  const isWanted = compileCondition(condition, [...path, CONDITION], vocabulary);
  const fields = Object.entries(rest).map(
    ([key, value]) => [key, compileTemplate(value, [...path, key], vocabulary)] as const,
  );
  return (scope) =>
    isWanted(scope)
      ? Object.fromEntries(fields.map(([key, field]) => [key, field(scope)]).filter(([, value]) => value !== undefined))
      : undefined;
}
