// Parses CEL with cel-js. What its grammar lacks is first respelled, token by token, in forms that it has.
import { type ASTNode, Environment, ParseError } from "@marcbachmann/cel-js";
import { CompileError } from "./errors.ts";

/** `Object{a: 1}` is parsed as `{TYPE_MARK: "Object", "a": 1}`. */
export const TYPE_MARK = "__type__";
/** `[?a]` is parsed as `[OPTIONAL_MARK, a]`, and `{?k: v}` as `{OPTIONAL_MARK: 0, k: v}`. */
export const OPTIONAL_MARK = "__optional__";

const LONGEST_EXPRESSION = 100_000;
const LIMITS = { maxAstNodes: 20_000, maxDepth: 250, maxListElements: 20_000, maxMapEntries: 20_000 };
const TOKEN = new RegExp(
  [
    String.raw`//[^\n]*`,
    String.raw`(?:[bB]?[rR]|[rR][bB])(?:"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*')`,
    String.raw`[bB]?(?:"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')`,
    `["'][^]*`,
    String.raw`0[xX]\w+|\d*\.?\d+(?:[eE][+-]?\d+)?[uU]?|\w+|[=!<>]=|&&|\|\||\S`,
  ].join("|"),
  "g",
);

const isName = (token = "") => /^[A-Za-z_]\w*$/.test(token) && token !== "in";
const endsOperand = (token = "") => token !== "in" && /[\w)\]}"']$/.test(token);

function respell(tokens: string[]): string[] {
  const output: string[] = [];
  const enclosing: ("struct" | "map" | "list" | "other")[] = [];
  let atEntry = false;
  for (const [index, token] of tokens.entries()) {
    const [before, inside] = [tokens[index - 1], enclosing.at(-1)];
    if (token === "?" && atEntry && inside !== "other") {
      output.push(inside === "list" ? `${OPTIONAL_MARK},` : `${OPTIONAL_MARK}:0,`);
      continue;
    }
    if (token === "{" && isName(before)) {
      let typeName = output.pop()!;
      while (output.at(-1) === ".") typeName = output.splice(-2).join("") + typeName;
      output.push(`{${TYPE_MARK}:${JSON.stringify(typeName)},`);
      enclosing.push("struct");
    } else if (atEntry && inside === "struct" && isName(token)) {
      output.push(JSON.stringify(token));
    } else {
      // The suffix keeps cel-js from expanding macros, whose forms in Kubernetes it does not all know.
      output.push(isName(token) && tokens[index + 1] === "(" ? `${token}_` : token);
      if (token === "{") enclosing.push("map");
      else if (token === "[" || token === "(") enclosing.push(token === "(" || endsOperand(before) ? "other" : "list");
      else if (")]}".includes(token)) enclosing.pop();
    }
    atEntry = "{[,".includes(token);
  }
  return output;
}

export const calledName = (respelled: string): string => respelled.slice(0, -1);

let parser: Environment | undefined;

export function parseExpression(text: string): ASTNode {
  if (text.length > LONGEST_EXPRESSION) throw new CompileError(`it is longer than ${LONGEST_EXPRESSION} characters`);
  parser ??= new Environment({ enableOptionalTypes: true, limits: LIMITS });
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("//"));
  try {
    return parser.parse(respell(tokens).join(" ")).ast;
  } catch (error) {
    if (error instanceof RangeError) throw new CompileError("it is nested too deeply");
    throw error instanceof ParseError ? new CompileError(`syntax error: ${error.summary}`) : error;
  }
}

/** `a.b.c`, `a.?b` and `a["b"]` as their names; undefined for anything but such a chain. */
export function pathOf(node: ASTNode): string[] | undefined {
  const path: string[] = [];
  for (let at = node; ; ) {
    if (at.op === "id") return [at.args, ...path.reverse()];
    if (at.op === "." || at.op === ".?") path.push(at.args[1]);
    else if ((at.op === "[]" || at.op === "[?]") && textOf(at.args[1]) !== undefined) path.push(textOf(at.args[1])!);
    else return undefined;
    at = at.args[0];
  }
}

export const textOf = (node: ASTNode | undefined): string | undefined =>
  node?.op === "value" && typeof node.args === "string" ? node.args : undefined;
