// What a compiled expression is, and what it runs in.
import type { ASTNode } from "@marcbachmann/cel-js";
import type { Activation, Library } from "./library.ts";
import type { Value } from "./values.ts";

/** `locals` holds the variables of the enclosing macros, outermost first. */
export type Program = (activation: Activation, locals: Value[]) => Value;

export interface Dialect {
  readonly library: Library;
  /** Kyverno's `orValue` also takes an error for an absent value. */
  readonly lenientOrValue?: boolean;
}

export interface Declarations extends Dialect {
  readonly globals: ReadonlySet<string>;
  /** Told of each path from a global that the expression reads. */
  onRead(path: string[]): void;
  /** Told of each call, with those of its arguments that are literal strings. */
  onCall(name: string, literals: (string | undefined)[]): void;
}

/** Compiles a part of an expression, with more local variables in sight. */
export type CompilePart = (node: ASTNode, ...locals: string[]) => Program;
