// Compiles the expressions of one policy, and learns from them what its outcome depends on.

import { kindNamed } from "../../api/kinds.ts";
import type { Ref } from "../../api/ref.ts";
import { type FieldPath, InputError } from "../../support/input-error.ts";
import { compileProgram } from "./language/compile.ts";
import { CompileError } from "./language/errors.ts";
import type { Dialect, Program } from "./language/program.ts";
import type { NamedExpression } from "./specs.ts";

export interface Expression {
  text: string;
  program: Program;
}

/** By their full names, as `variables.replicas`. */
export type Variables = ReadonlyMap<string, Expression>;

export class Dependencies {
  volatile = false;
  readonly reads = new Set<string>();
}

/** What replicas of one template do not share. Reading any of these, or what holds one, makes a policy volatile. */
const PER_REPLICA = ["object", "oldObject"]
  .flatMap((root) => ["name", "uid", "creationTimestamp"].map((field) => [root, "metadata", field]))
  .concat([
    ["request", "name"],
    ["request", "uid"],
  ]);

const MOST_VARIABLES = 200;

export class Compiler {
  readonly #policy: Ref;
  readonly #dialect: Dialect;
  readonly #dependencies: Dependencies;
  readonly #globals: Set<string>;

  constructor(policy: Ref, dialect: Dialect, dependencies: Dependencies, moreGlobals: string[] = []) {
    this.#policy = policy;
    this.#dialect = dialect;
    this.#dependencies = dependencies;
    this.#globals = new Set(["object", "oldObject", "request", "namespaceObject", ...moreGlobals]);
  }

  expression(text: string, path: FieldPath): Expression {
    try {
      const program = compileProgram(text, {
        ...this.#dialect,
        globals: this.#globals,
        onRead: (read) => this.#noteRead(read),
        onCall: (name, literals) => this.#noteCall(name, literals),
      });
      return { text, program };
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      throw new InputError({
        message: `this CEL expression does not compile: ${error.message}`,
        object: this.#policy,
        path,
      });
    }
  }

  expressions(entries: NamedExpression[], path: FieldPath): Expression[] {
    return entries.map(({ expression }, index) => this.expression(expression, [...path, index, "expression"]));
  }

  /** Each is in sight of what is compiled after it. */
  variables(variables: NamedExpression[], path: FieldPath): Variables {
    if (variables.length > MOST_VARIABLES) {
      throw new InputError({
        message: `a policy may have at most ${MOST_VARIABLES} variables`,
        object: this.#policy,
        path,
      });
    }
    const compiled = new Map<string, Expression>();
    for (const [index, { name, expression }] of variables.entries()) {
      if (compiled.has(`variables.${name}`)) {
        throw new InputError({
          message: `another variable is named ${name}`,
          object: this.#policy,
          path: [...path, index, "name"],
        });
      }
      compiled.set(`variables.${name}`, this.expression(expression, [...path, index, "expression"]));
      this.#globals.add(`variables.${name}`);
    }
    return compiled;
  }

  #noteRead(path: string[]): void {
    if (path[0] === "namespaceObject") this.#dependencies.reads.add("Namespace");
    const overlaps = (other: string[]) => other.every((name, at) => at >= path.length || name === path[at]);
    if (PER_REPLICA.some(overlaps)) this.#dependencies.volatile = true;
  }

  #noteCall(name: string, [, resource = ""]: (string | undefined)[]): void {
    if (name !== "time.now" && !name.startsWith("resource.")) return;
    const kind = kindNamed(resource)?.kind;
    if (kind) this.#dependencies.reads.add(kind);
    else this.#dependencies.volatile = true;
  }
}
