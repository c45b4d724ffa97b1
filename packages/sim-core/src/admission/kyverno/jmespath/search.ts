// JMESPath as Kyverno evaluates it: a key that a plain path misses is an error, and anywhere else it is null.
import { deepEqual, isMap, own } from "../../../support/json.ts";
import { attempt, MissingKey, RuleError } from "../faults.ts";
import { entriesOf } from "../values.ts";
import { callFunction } from "./functions.ts";
import type { Expression, Syntax } from "./parse.ts";
import type { Environment } from "./signature.ts";
import { sortedEntries } from "./standard-functions.ts";

type Node<Type> = Extract<Syntax, { type: Type }>;

export function search({ syntax }: Expression, data: unknown, environment: Environment): unknown {
  const evaluator = new Evaluator(environment);
  const found = evaluator.find(syntax, data);
  if (found !== undefined) return found;
  throw new MissingKey(`JMESPath query failed: Unknown key "${evaluator.missingKey}" in path`);
}

function slice(items: unknown[], { start, stop, step: givenStep }: Node<"Slice">): unknown[] {
  const step = givenStep ?? 1;
  if (step === 0) throw new RuleError("Invalid slice, step cannot be 0");
  const [lowest, highest] = step > 0 ? [0, items.length] : [-1, items.length - 1];
  const clamp = (bound: number) => Math.min(highest, Math.max(lowest, bound < 0 ? bound + items.length : bound));
  const first = start === null ? (step > 0 ? lowest : highest) : clamp(start);
  const end = stop === null ? (step > 0 ? highest : lowest) : clamp(stop);
  return Array.from({ length: Math.max(0, Math.ceil((end - first) / step)) }, (_, at) => items[first + at * step]);
}

class Evaluator {
  missingKey = "";
  readonly #environment: Environment;

  constructor(environment: Environment) {
    this.#environment = environment;
  }

  /** Undefined for a missing key. */
  find(node: Syntax, data: unknown): unknown {
    this.#environment.budget.spend(1);
    switch (node.type) {
      case "Field":
        this.missingKey = node.name;
        return isMap(data) ? own(data, node.name) : null;
      case "Subexpression":
      case "IndexExpression": {
        const left = this.find(node.left, data);
        return left === undefined ? undefined : this.find(node.right, left);
      }
      case "Index":
        return (Array.isArray(data) ? data.at(node.value) : null) ?? null;
      case "Slice":
        return Array.isArray(data) ? slice(data, node) : null;
      case "Literal":
        return node.value;
      case "Identity":
      case "Current":
        return data;
      case "Pipe":
        return this.#value(node.right, this.#value(node.left, data));
      case "OrExpression": {
        const left = this.#value(node.left, data);
        return this.#isTrue(left) ? left : this.#value(node.right, data);
      }
      case "AndExpression": {
        const left = this.#value(node.left, data);
        return this.#isTrue(left) ? this.find(node.right, data) : left;
      }
      case "NotExpression":
        return !this.#isTrue(this.#value(node.child, data));
      case "Comparator":
        return this.#compare(node.name, this.#value(node.left, data), this.#value(node.right, data));
      case "Projection":
        return this.#project(this.#value(node.left, data), node.right);
      case "FilterProjection":
        return this.#project(this.#valueOrNull(node.left, data), node.right, node.condition);
      case "ValueProjection": {
        const map = this.#valueOrNull(node.left, data);
        return this.#project(isMap(map) ? sortedEntries(map).map(([, value]) => value) : null, node.right);
      }
      case "Flatten":
        return this.#flatten(this.#valueOrNull(node.child, data));
      case "MultiSelectList":
        return data === null ? null : node.children.map((child) => this.#value(child, data));
      case "MultiSelectHash":
        if (data === null) return null;
        return Object.fromEntries(node.children.map(({ name, value }) => [name, this.#value(value, data)]));
      case "Function": {
        const args = node.children.map((child) => this.#argument(child, data));
        return callFunction(node.name, args, this.#environment);
      }
      default:
        throw new RuleError("& may be used only on the argument of a function");
    }
  }

  #value(node: Syntax, data: unknown): unknown {
    return this.find(node, data) ?? null;
  }

  /** What `[]`, `[?...]` and `*` are applied to may even fail. */
  #valueOrNull(node: Syntax, data: unknown): unknown {
    const value = attempt(() => this.#value(node, data));
    return value instanceof RuleError ? null : value;
  }

  #argument(node: Syntax, data: unknown): unknown {
    if (node.type !== "ExpressionReference") return this.#value(node, data);
    return (item: unknown) => this.#value(node.child, item);
  }

  #isTrue(value: unknown): boolean {
    if (Array.isArray(value)) return value.length > 0;
    if (!isMap(value)) return value === 0 || Boolean(value);
    const { length } = entriesOf(value);
    this.#environment.budget.spend(length);
    return length > 0;
  }

  #compare(comparator: Node<"Comparator">["name"], left: unknown, right: unknown): boolean | null {
    if (comparator === "EQ" || comparator === "NE") {
      const { budget } = this.#environment;
      const equal =
        typeof left === typeof right && right !== null ? deepEqual(budget.weigh(left), right) : left === right;
      return equal === (comparator === "EQ");
    }
    if (typeof left !== "number" || typeof right !== "number") return null;
    return { GT: left > right, GTE: left >= right, LT: left < right, LTE: left <= right }[comparator];
  }

  #project(items: unknown, projection: Syntax, condition?: Syntax): unknown[] | null {
    if (!Array.isArray(items)) return null;
    return items
      .filter((item) => !condition || this.#isTrue(this.#value(condition, item)))
      .map((item) => this.#value(projection, item))
      .filter((value) => value !== null);
  }

  #flatten(items: unknown): unknown[] | null {
    if (!Array.isArray(items)) return null;
    for (const item of items) this.#environment.budget.spend(Array.isArray(item) ? item.length : 1);
    return items.flat();
  }
}
