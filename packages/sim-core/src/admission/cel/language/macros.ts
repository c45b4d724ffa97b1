// The calls whose arguments are evaluated many times, or not at all.
import type { ASTNode } from "@marcbachmann/cel-js";
import { attempt, CelError, CompileError, fail, noOverload } from "./errors.ts";
import { asBool, decide } from "./operators.ts";
import type { CompilePart, Dialect, Program } from "./program.ts";
import { asKey, type CelMap, compare, isOpaque, optional, typeOf, type Value } from "./values.ts";

type Entry = [key: Value, item: Value];
type Fold = (entries: Iterable<Entry>, body: (entry: Entry) => Value, order: (a: Value, b: Value) => number) => Value;

function merged(entries: Iterable<Entry>): CelMap {
  const map: CelMap = new Map();
  for (const [key, item] of entries) {
    if (map.has(key)) fail(`insert failed: key ${key} already exists`);
    map.set(asKey(key), item);
  }
  return map;
}

const all: Fold = (entries, body) => decide(entries, false, body);
const exists: Fold = (entries, body) => decide(entries, true, body);
const existsOne: Fold = (entries, body) => [...entries].filter((entry) => asBool(body(entry))).length === 1;
const toList: Fold = (entries, body) => Array.from(entries, body);
const filter: Fold = (entries, body) => [...entries].filter((entry) => asBool(body(entry))).map(([, item]) => item);
const toMap: Fold = (entries, body) => merged(Array.from(entries, (entry) => [entry[0], body(entry)]));
const toEntries: Fold = (entries, body) =>
  merged(Array.from(entries, body).flatMap((map) => (map instanceof Map ? [...map] : noOverload())));
const sortBy: Fold = (entries, body, order) =>
  Array.from(entries, (entry): Entry => [body(entry), entry[1]])
    .sort(([a], [b]) => order(a, b))
    .map(([, item]) => item);

/** By name and number of arguments. An argument between the variables and the body is a filter. */
const COMPREHENSIONS: Record<string, [variables: number, Fold]> = {
  "all/2": [1, all],
  "all/3": [2, all],
  "exists/2": [1, exists],
  "exists/3": [2, exists],
  "exists_one/2": [1, existsOne],
  "exists_one/3": [2, existsOne],
  "existsOne/3": [2, existsOne],
  "map/2": [1, toList],
  "map/3": [1, toList],
  "filter/2": [1, filter],
  "sortBy/2": [1, sortBy],
  "transformList/3": [2, toList],
  "transformList/4": [2, toList],
  "transformMap/3": [2, toMap],
  "transformMap/4": [2, toMap],
  "transformMapEntry/3": [2, toEntries],
  "transformMapEntry/4": [2, toEntries],
};

function variableName(node: ASTNode | undefined): string {
  if (node?.op !== "id") throw new CompileError("the variable of a macro must be a simple name");
  return node.args;
}

function comprehension(range: Program, args: ASTNode[], count: number, fold: Fold, compile: CompilePart): Program {
  const names = args.slice(0, count).map(variableName);
  const [body, guard] = args
    .slice(count)
    .map((node) => compile(node, ...names))
    .reverse();
  return (activation, locals) => {
    const container = range(activation, locals);
    if (!Array.isArray(container) && !(container instanceof Map)) {
      return fail(`got 'types.${goTypeOf(container)}', expected iterable type`);
    }
    const run = (program: Program, entry: Entry) => program(activation, [...locals, ...entry.slice(-count)]);
    const entries = function* (): Generator<Entry> {
      for (const [key, item] of container.entries()) {
        activation.meter.charge(1);
        const entry: Entry = typeof key === "number" ? [BigInt(key), item] : [key, count === 1 ? key : item];
        if (!guard || asBool(run(guard, entry))) yield entry;
      }
    };
    return fold(
      entries(),
      (entry) => run(body!, entry),
      (a, b) => compare(a, b, activation.meter),
    );
  };
}

const goTypeOf = (value: Value) =>
  typeOf(value)
    .replace("_type", "")
    .replace(/^./, (first) => first.toUpperCase());

function onOptional(receiver: Program, present: (value: Value) => Program, absent: Program): Program {
  return (activation, locals) => {
    const value = receiver(activation, locals);
    // The API server hands on a receiver that is not optional.
    if (!isOpaque(value, "optional")) return value;
    return (value.payload === undefined ? absent : present(value.payload))(activation, locals);
  };
}

function lenientOrValue(receiver: Program, fallback: Program): Program {
  return (activation, locals) => {
    const value = attempt(() => receiver(activation, locals));
    const inner = isOpaque(value, "optional") ? value.payload : value;
    return inner === undefined || inner instanceof CelError ? fallback(activation, locals) : inner;
  };
}

/** Undefined when the method is not a macro. */
export function compileMacro(
  name: string,
  receiver: ASTNode,
  args: ASTNode[],
  compile: CompilePart,
  dialect: Dialect,
): Program | undefined {
  const signature = `${name}/${args.length}`;
  const known = COMPREHENSIONS[signature];
  if (known) return comprehension(compile(receiver), args, ...known, compile);
  switch (signature) {
    case "bind/3": {
      if (receiver.op !== "id" || receiver.args !== "cel") return undefined;
      const [initial, body] = [compile(args[1]!), compile(args[2]!, variableName(args[0]))];
      return (activation, locals) => body(activation, [...locals, initial(activation, locals)]);
    }
    case "or/1":
      return onOptional(compile(receiver), (value) => () => optional(value), compile(args[0]!));
    case "orValue/1":
      if (dialect.lenientOrValue) return lenientOrValue(compile(receiver), compile(args[0]!));
      return onOptional(compile(receiver), (value) => () => value, compile(args[0]!));
    case "optMap/2":
    case "optFlatMap/2": {
      const body = compile(args[1]!, variableName(args[0]));
      const wrap = name === "optMap" ? optional : (value: Value) => value;
      const present =
        (value: Value): Program =>
        (activation, locals) =>
          wrap(body(activation, [...locals, value]));
      return onOptional(compile(receiver), present, () => optional());
    }
    default:
      return undefined;
  }
}
