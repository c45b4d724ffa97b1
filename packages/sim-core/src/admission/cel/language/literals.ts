// List, map and struct literals, with the marks that `syntax.ts` leaves in them.
import type { ASTNode } from "@marcbachmann/cel-js";
import { CompileError, noOverload } from "./errors.ts";
import type { Activation } from "./library.ts";
import type { CompilePart, Program } from "./program.ts";
import { OPTIONAL_MARK, TYPE_MARK, textOf } from "./syntax.ts";
import { asKey, isOpaque, Struct, type Value } from "./values.ts";

const isMark = (node: ASTNode | undefined, mark: string) => node?.op === "id" && node.args === mark;

/** Gives undefined for an optional entry that has no value. */
function entryValue(program: Program, isOptional: boolean) {
  if (!isOptional) return program;
  return (activation: Activation, locals: Value[]) => {
    const value = program(activation, locals);
    return isOpaque(value, "optional") ? value.payload : noOverload();
  };
}

export function compileList(nodes: ASTNode[], compile: CompilePart): Program {
  const items = nodes.flatMap((node, at) =>
    isMark(node, OPTIONAL_MARK) ? [] : [entryValue(compile(node), isMark(nodes[at - 1], OPTIONAL_MARK))],
  );
  return (activation, locals) => items.map((item) => item(activation, locals)).filter((item) => item !== undefined);
}

export function compileMap(nodes: [ASTNode, ASTNode][], compile: CompilePart): Program {
  const typeName = isMark(nodes[0]?.[0], TYPE_MARK) ? textOf(nodes[0]![1]) : undefined;
  if (typeName !== undefined && !/^(JSONPatch|Object(\.\w+)*)$/.test(typeName)) {
    throw new CompileError(`undeclared reference to '${typeName}'`);
  }
  const entries = nodes.flatMap(([key, item], at) => {
    if (isMark(key, TYPE_MARK) || isMark(key, OPTIONAL_MARK)) return [];
    if (typeName === "JSONPatch" && !["op", "path", "from", "value"].includes(textOf(key) ?? "")) {
      throw new CompileError(`undefined field '${textOf(key)}' of JSONPatch`);
    }
    return [{ key: compile(key), item: entryValue(compile(item), isMark(nodes[at - 1]?.[0], OPTIONAL_MARK)) }];
  });
  return (activation, locals) => {
    const map = typeName === undefined ? new Map<Value, Value>() : Object.assign(new Struct(), { typeName });
    for (const { key, item } of entries) {
      const [name, value] = [asKey(key(activation, locals)), item(activation, locals)];
      if (value !== undefined) map.set(name, value);
    }
    return map;
  };
}
