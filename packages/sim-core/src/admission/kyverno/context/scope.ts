import type { StoreReader } from "../../../engine/state/store.ts";
import { type JsonMap, setOwn } from "../../../support/json.ts";
import { parseExpression } from "../jmespath/parse.ts";
import { search } from "../jmespath/search.ts";
import type { Environment } from "../jmespath/signature.ts";

/** What stays the same while one rule is applied to one object. */
export interface Evaluation extends Environment {
  store: StoreReader;
  /** Set for a `Policy`, which may not look outside its namespace. */
  policyNamespace: string | undefined;
}

type Lookup = (name: string) => unknown;

/** The variables that an expression can see. Each is worked out when first used, and hides earlier ones of its name. */
export class RuleScope {
  readonly evaluation: Evaluation;
  /** Undefined for a name that is not bound. */
  readonly lookup: Lookup;

  constructor(evaluation: Evaluation, lookup: Lookup) {
    this.evaluation = evaluation;
    this.lookup = lookup;
  }

  with(values: JsonMap): RuleScope {
    return new RuleScope(this.evaluation, (name) => (Object.hasOwn(values, name) ? values[name] : this.lookup(name)));
  }

  withLazy(lazyName: string, load: () => unknown): RuleScope {
    let loaded: { value: unknown } | undefined;
    return new RuleScope(this.evaluation, (name) => {
      if (name !== lazyName) return this.lookup(name);
      loaded ??= { value: load() };
      return loaded.value;
    });
  }

  query(text: string): unknown {
    const expression = this.#parse(text);
    const variables: JsonMap = {};
    for (const name of expression.roots) setOwn(variables, name, this.lookup(name));
    return search(expression, variables, this.evaluation);
  }

  /** Applies an expression to data other than the variables. */
  queryIn(data: unknown, text: string): unknown {
    return search(this.#parse(text), data, this.evaluation);
  }

  #parse(text: string) {
    this.evaluation.budget.spend(text.length);
    return parseExpression(text);
  }
}
