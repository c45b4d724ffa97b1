// Lists, and lists taken as sets.
import { fail, noOverload } from "../language/errors.ts";
import { define } from "../language/library.ts";
import type { Meter } from "../language/meter.ts";
import { add } from "../language/operators.ts";
import { compare, equals, includes, isOpaque, optional, type Value } from "../language/values.ts";

/** A method that goes through the whole list. */
const walking = (name: string, run: (list: Value[], meter: Meter) => Value) =>
  define(name, ["list"], (list, { meter }) => {
    meter.charge(list.length);
    return run(list, meter);
  });

const extreme = (name: string, sign: number) =>
  walking(`.${name}`, (list, meter) => {
    if (list.length === 0) fail(`${name} called on empty list`);
    return list.reduce((best, item) => (compare(item, best, meter) === sign ? item : best));
  });

function flatten(list: Value[], depth: bigint, meter: Meter): Value[] {
  if (depth < 0n) fail("level must be non-negative");
  meter.charge(list.length);
  return list.flatMap((item) => (Array.isArray(item) && depth > 0n ? flatten(item, depth - 1n, meter) : [item]));
}

function slice(list: Value[], start: bigint, end: bigint, meter: Meter): Value[] {
  const refuse = (reason: string) => fail(`cannot slice(${start}, ${end}), ${reason}`);
  if (start < 0n || end < 0n) refuse("negative indexes not supported");
  if (start > end) refuse("start index must be less than or equal to end index");
  if (end > list.length) refuse(`list is length ${list.length}`);
  meter.charge(Number(end - start));
  return list.slice(Number(start), Number(end));
}

const unwrap = (list: Value[]) =>
  list.map((item) => (isOpaque(item, "optional") ? item.payload : noOverload())).filter((item) => item !== undefined);

const containsAll = (list: Value[], wanted: Value[], meter: Meter) =>
  wanted.every((item) => includes(list, item, meter));

export const listLibrary = [
  ...["size", ".size"].flatMap((name) => [
    define(name, ["list"], (list) => BigInt(list.length)),
    define(name, ["bytes"], (bytes) => BigInt(bytes.length)),
    define(name, ["map"], (map) => BigInt(map.size)),
  ]),
  define(".indexOf", ["list", "any"], (list, wanted, { meter }) =>
    BigInt(list.findIndex((item) => equals(item, wanted, meter))),
  ),
  define(".lastIndexOf", ["list", "any"], (list, wanted, { meter }) =>
    BigInt(list.findLastIndex((item) => equals(item, wanted, meter))),
  ),
  extreme("min", -1),
  extreme("max", 1),
  walking(".sum", (list, meter) => (list.length === 0 ? 0n : list.reduce((sum, item) => add(sum, item, meter)))),
  walking(".isSorted", (list, meter) => list.every((item, at) => at === 0 || compare(list[at - 1]!, item, meter) <= 0)),
  walking(".sort", (list, meter) => list.toSorted((a, b) => compare(a, b, meter))),
  walking(".reverse", (list) => list.toReversed()),
  walking(".distinct", (list, meter) =>
    list.filter((item, at) => list.findIndex((other) => equals(item, other, meter)) === at),
  ),
  walking(".unwrapOpt", unwrap),
  walking("optional.unwrap", unwrap),
  define(".first", ["list"], (list) => optional(list[0])),
  define(".last", ["list"], (list) => optional(list.at(-1))),
  define(".flatten", ["list"], (list, { meter }) => flatten(list, 1n, meter)),
  define(".flatten", ["list", "int"], (list, depth, { meter }) => flatten(list, depth, meter)),
  define(".slice", ["list", "int", "int"], (list, start, end, { meter }) => slice(list, start, end, meter)),
  define("lists.range", ["int"], (count, { meter }) => {
    meter.charge(Math.max(0, Number(count)));
    return Array.from({ length: Number(count) }, (_, at) => BigInt(at));
  }),
  define("sets.contains", ["list", "list"], (a, b, { meter }) => containsAll(a, b, meter)),
  define(
    "sets.equivalent",
    ["list", "list"],
    (a, b, { meter }) => containsAll(a, b, meter) && containsAll(b, a, meter),
  ),
  define(
    "sets.intersects",
    ["list", "list"],
    (a, b, { meter }) => b.length > 0 && a.some((item) => includes(b, item, meter)),
  ),
];
