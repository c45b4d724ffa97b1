// One evaluation of a policy: what its expressions see, and the budget that they share.

import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { namespaceNamed } from "../namespace.ts";
import type { PolicyContext, RuleOutcome } from "../policies/policy.ts";
import { asSent, requestFieldsOf } from "../policies/request-view.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import type { Expression, Variables } from "./compiler.ts";
import { attempt, CelError, fail, OverBudget } from "./language/errors.ts";
import type { Activation } from "./language/library.ts";
import { Meter } from "./language/meter.ts";
import { fromJson, type Value } from "./language/values.ts";

const objectValue = memoByIdentity((object: KubeObject) => fromJson(asSent(object)));

function requestValue(request: PolicyRequest): Value {
  return fromJson({ ...requestFieldsOf(request), uid: "", namespace: request.object.metadata.namespace });
}

export class CelScope implements Activation {
  readonly meter = new Meter();
  readonly context: PolicyContext;
  readonly #request: PolicyRequest;
  readonly #variables: Variables;
  readonly #known = new Map<string, Value | CelError>();

  constructor(
    request: PolicyRequest,
    context: PolicyContext,
    variables: Variables,
    given: Record<string, unknown> = {},
  ) {
    this.context = context;
    this.#request = request;
    this.#variables = variables;
    for (const [name, json] of Object.entries(given)) this.#known.set(name, fromJson(json));
  }

  /** Variables that have been read keep their values. */
  replaceObject(object: KubeObject): void {
    this.#known.set("object", objectValue(object));
  }

  global(name: string): Value {
    if (!this.#known.has(name))
      this.#known.set(
        name,
        attempt(() => this.#compute(name)),
      );
    const value = this.#known.get(name)!;
    if (value instanceof CelError) throw value;
    return value;
  }

  /** `finish` works on the value within the same budget. Only `Unmodelled` is thrown. */
  evaluate<T>({ text, program }: Expression, finish: (value: Value) => T): T | CelError {
    this.meter.startExpression();
    try {
      return finish(program(this, []));
    } catch (error) {
      // The stack runs out only when many variables each nest what the last one made.
      if (!(error instanceof CelError || error instanceof OverBudget || error instanceof RangeError)) throw error;
      return new CelError(`expression '${text}' resulted in error: ${error.message}`, { cause: error.message });
    }
  }

  #compute(name: string): Value {
    const { operation, object, oldObject } = this.#request;
    if (name === "object") return operation === "DELETE" ? null : objectValue(object);
    if (name === "oldObject") return oldObject ? objectValue(oldObject) : null;
    if (name === "request") return requestValue(this.#request);
    if (name === "namespaceObject") {
      const { namespace } = object.metadata;
      return namespace ? fromJson(namespaceNamed(this.context.store, namespace)) : null;
    }
    const value = attempt(() => this.#variables.get(name)?.program(this, []) ?? null);
    if (!(value instanceof CelError)) return value;
    return fail(`composited variable "${name.slice(name.indexOf(".") + 1)}" fails to evaluate: ${value.message}`);
  }
}

/** One that is false outweighs errors in the others. */
export function checkConditions(conditions: Expression[], scope: CelScope): boolean | CelError[] {
  const errors: CelError[] = [];
  for (const condition of conditions) {
    const holds = scope.evaluate(condition, (value) => value !== false);
    if (holds === false) return false;
    if (holds !== true) errors.push(holds);
  }
  return errors.length === 0 || errors;
}

export function orUnmodelled(run: () => RuleOutcome[]): RuleOutcome[] {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof Unmodelled)) throw error;
    return [{ rule: "", path: ["spec"], result: "unmodelled", message: error.message }];
  }
}
