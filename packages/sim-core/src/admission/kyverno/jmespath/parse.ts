// The library parses; evaluation is ours, because Kyverno's dialect treats missing keys differently.

import { compile } from "@jmespath-community/jmespath";
import { memoByValue } from "../../../support/memo.ts";
import { DEEPEST_NESTING } from "../budget.ts";
import { RuleError } from "../faults.ts";

export type Syntax = ReturnType<typeof compile>;

export interface Expression {
  syntax: Syntax;
  /** The identifiers that could be read from the value that it is applied to. */
  roots: readonly string[];
}

const LONGEST_EXPRESSION = 100_000;
const QUOTED = /"(?:\\.|[^"\\])*"?|`(?:\\.|[^`\\])*`?|'((?:\\'|\\(?!')|[^'\\])*)('?)/gs;
const LATER_ADDITIONS = ["Arithmetic", "Unary", "Ternary", "LetExpression", "Binding", "Variable", "Root"];

/** In Kyverno a raw string keeps each backslash but the one before a quote; the library would halve them. */
function withJsonLiterals(text: string): string {
  return text.replace(QUOTED, (token, raw?: string, closing?: string) => {
    if (raw === undefined) return token;
    if (!closing) throw new Error("a ' is never closed");
    return `\`${JSON.stringify(raw.replaceAll("\\'", "'")).replaceAll("`", "\\u0060")}\``;
  });
}

function partsOf(node: Syntax): Syntax[] {
  if (node.type === "MultiSelectHash") return node.children.map(({ value }) => value);
  if ("children" in node) return node.children;
  if ("child" in node) return [node.child];
  if (node.type === "FilterProjection") return [node.left, node.right, node.condition];
  return "left" in node ? [node.left, node.right] : [];
}

function inspect(node: Syntax, roots: Set<string> | undefined, depth: number): void {
  if (depth > DEEPEST_NESTING) throw new Error(`it is nested more than ${DEEPEST_NESTING} levels deep`);
  if (LATER_ADDITIONS.includes(node.type)) {
    throw new Error('Kyverno has no arithmetic, ternary or $ syntax; quote a key that has a dash, as in a."b-c"');
  }
  if (node.type === "Field") roots?.add(node.name);
  const movesOn = /^(?:Subexpression|IndexExpression|Pipe)$|Projection$/.test(node.type);
  for (const [index, part] of partsOf(node).entries()) {
    inspect(part, (movesOn && index > 0) || node.type === "ExpressionReference" ? undefined : roots, depth + 1);
  }
}

export const parseExpression = memoByValue((text): Expression => {
  try {
    if (text.length > LONGEST_EXPRESSION) throw new Error(`it is longer than ${LONGEST_EXPRESSION} characters`);
    const syntax = compile(withJsonLiterals(text));
    const roots = new Set<string>();
    inspect(syntax, roots, 0);
    return { syntax, roots: [...roots] };
  } catch (error) {
    const reason = error instanceof RangeError ? "it is nested too deeply" : (error as Error).message;
    throw new RuleError(`invalid JMESPath: ${reason}`);
  }
});
