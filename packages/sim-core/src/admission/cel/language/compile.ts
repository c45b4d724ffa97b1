// Turns cel-js's syntax tree into closures. Its own interpreter has no budget, matches with a backtracking engine, and
// words its errors unlike the API server, so it is not used.

import type { ASTNode } from "@marcbachmann/cel-js";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { CompileError } from "./errors.ts";
import { dispatch } from "./library.ts";
import { compileList, compileMap } from "./literals.ts";
import { compileMacro } from "./macros.ts";
import { asBool, decide, lookUp, negate, OPERATORS, select } from "./operators.ts";
import type { CompilePart, Declarations, Program } from "./program.ts";
import { calledName, parseExpression, pathOf, textOf } from "./syntax.ts";
import { Opaque, type Value } from "./values.ts";

const DEEPEST = 500;
const TYPE_NAMES = new Set(["bool", "int", "uint", "double", "string", "bytes", "list", "map", "null_type", "type"]);

interface Place {
  declarations: Declarations;
  locals: string[];
  depth: number;
  /** Within a longer path, which has been reported whole. */
  inPath?: boolean;
}

const unmodelled =
  (what: string): Program =>
  () => {
    throw new Unmodelled(`${what} cannot be evaluated offline`);
  };

export const compileProgram = (text: string, declarations: Declarations): Program =>
  compileNode(parseExpression(text), { declarations, locals: [], depth: 0 });

function compileNode(node: ASTNode, place: Place): Program {
  if (place.depth > DEEPEST) throw new CompileError("it is nested too deeply");
  const program = compileUnmetered(node, place);
  return (activation, locals) => {
    activation.meter.charge(1);
    return program(activation, locals);
  };
}

function compileUnmetered(node: ASTNode, place: Place): Program {
  const { declarations, locals, depth } = place;
  const compile: CompilePart = (part, ...more) =>
    compileNode(part, { declarations, locals: [...locals, ...more], depth: depth + 1 });
  const path = pathOf(node);
  if (path && !locals.includes(path[0]!)) {
    if (!place.inPath) declarations.onRead(path);
    if (path.length === (path[0] === "variables" ? 2 : 1)) return compileGlobal(path.join("."), declarations);
  }
  switch (node.op) {
    case "value": {
      const { args } = node;
      const isPlain = args === null || typeof args !== "object" || args instanceof Uint8Array;
      const value = isPlain ? args : new Opaque("uint", args.value);
      return () => value;
    }
    case "id": {
      const slot = locals.lastIndexOf(node.args);
      return slot < 0 ? unmodelled("`variables` as a whole") : (_, values) => values[slot]!;
    }
    case ".":
    case ".?":
    case "[]":
    case "[?]": {
      const [target, field] = node.args;
      const container = compileNode(target, { ...place, depth: depth + 1, inPath: path !== undefined });
      const key: Program = typeof field === "string" ? () => field : compile(field);
      const isOptional = node.op.includes("?");
      return (activation, values) => select(container(activation, values), key(activation, values), isOptional);
    }
    case "list":
      return compileList(node.args, compile);
    case "map":
      return compileMap(node.args, compile);
    case "call":
      if (calledName(node.args[0]) === "has" && node.args[1].length === 1) return compileHas(node.args[1][0]!, place);
      return compileCall(calledName(node.args[0]), node.args[1], compile, declarations);
    case "rcall": {
      const [name, receiver, args] = [calledName(node.args[0]), node.args[1], node.args[2]];
      const macro = compileMacro(name, receiver, args, compile, declarations);
      if (macro) return macro;
      const isPackage =
        receiver.op === "id" && !locals.includes(receiver.args) && !declarations.globals.has(receiver.args);
      if (isPackage) return compileCall(`${receiver.args}.${name}`, args, compile, declarations);
      return compileCall(`.${name}`, [receiver, ...args], compile, declarations);
    }
    case "?:": {
      const [test, yes, no] = node.args.map((part) => compile(part));
      return (activation, values) => (asBool(test!(activation, values)) ? yes! : no!)(activation, values);
    }
    case "||":
    case "&&": {
      const [operands, decisive] = [node.args.map((part) => compile(part)), node.op === "||"];
      return (activation, values) => decide(operands, decisive, (operand) => operand(activation, values));
    }
    case "!_":
    case "-_": {
      const [operand, apply] = [compile(node.args), node.op === "-_" ? negate : (value: Value) => !asBool(value)];
      return (activation, values) => apply(operand(activation, values));
    }
    default: {
      const [left, right, apply] = [compile(node.args[0]), compile(node.args[1]), OPERATORS[node.op]];
      return (activation, values) => apply(left(activation, values), right(activation, values), activation.meter);
    }
  }
}

function compileGlobal(name: string, { globals }: Declarations): Program {
  if (globals.has(name)) return (activation) => activation.global(name);
  if (TYPE_NAMES.has(name)) return () => new Opaque("type", name);
  if (name === "authorizer") return unmodelled("`authorizer`");
  throw new CompileError(`undeclared reference to '${name}'`);
}

function compileHas(field: ASTNode, place: Place): Program {
  if (field.op !== "." && !(field.op === "[]" && textOf(field.args[1]))) {
    throw new CompileError("invalid argument to has() macro");
  }
  const [target, key] = field.args;
  const path = pathOf(field);
  const inner = { ...place, depth: place.depth + 1, inPath: path !== undefined };
  if (path && !place.locals.includes(path[0]!)) place.declarations.onRead(path);
  if (target.op === "id" && target.args === "variables") {
    const variable = compileNode(field, inner);
    return (activation, locals) => variable(activation, locals) !== undefined;
  }
  const [container, name] = [compileNode(target, inner), typeof key === "string" ? key : textOf(key)!];
  return (activation, locals) => lookUp(container(activation, locals), name) !== undefined;
}

function compileCall(name: string, args: ASTNode[], compile: CompilePart, declarations: Declarations): Program {
  const operands = args.map((arg) => compile(arg));
  const overloads = declarations.library.get(name)?.filter(({ types }) => types.length === args.length) ?? [];
  declarations.onCall(name, args.map(textOf));
  const unknown = unmodelled(`\`${name.replace(/^\./, "")}()\``);
  return (activation, locals) => {
    // In a chain of calls, the first unknown one is the one to name.
    if (overloads.length === 0 && !name.startsWith(".")) return unknown(activation, locals);
    const values = operands.map((operand) => operand(activation, locals));
    return overloads.length === 0 ? unknown(activation, locals) : dispatch(overloads, values, activation);
  };
}
