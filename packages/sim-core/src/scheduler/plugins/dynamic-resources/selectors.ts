// Whether selectors take a device. CEL is large, so it is loaded only for an input that has the kinds of devices.

import { DEVICE_KINDS } from "../../../api/devices/claims.ts";
import type { Device } from "../../../api/devices/slices.ts";
import { refOf } from "../../../api/ref.ts";
import type { DeviceSelector } from "../../../api/shapes/devices.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { type FieldPath, InputError, type Problem } from "../../../support/input-error.ts";
import { isMap } from "../../../support/json.ts";
import { memoByValue } from "../../../support/memo.ts";
import type { Selector, SelectorFault } from "./cel-selector.ts";

let compile: ((expression: string) => Selector | string) | undefined;

function* expressionsIn(value: unknown, path: FieldPath): Generator<[string, FieldPath]> {
  if (Array.isArray(value)) for (const [at, item] of value.entries()) yield* expressionsIn(item, [...path, at]);
  if (!isMap(value)) return;
  if (path.at(-1) === "cel") yield [String(value.expression ?? ""), [...path, "expression"]];
  for (const key of ["spec", "devices", "requests", "exactly", "firstAvailable", "selectors", "cel"])
    yield* expressionsIn(value[key], [...path, key]);
}

/** Refuses the selectors that do not compile, but not those that a cluster has accepted. */
export async function loadSelectors(objects: readonly KubeObject[]): Promise<void> {
  const relevant = objects.filter(({ kind }) => DEVICE_KINDS.includes(kind));
  if (relevant.length === 0) return;
  compile ??= memoByValue((await import("./cel-selector.ts")).compileSelector);
  const problems: Problem[] = [];
  for (const object of relevant.filter(({ metadata }) => metadata.uid === undefined)) {
    for (const [expression, path] of expressionsIn(object, [])) {
      const why = compile(expression);
      if (typeof why === "string")
        problems.push({ object: refOf(object), path, message: `this CEL expression does not compile: ${why}` });
    }
  }
  if (problems.length > 0) throw new InputError(problems);
}

export function selects(selectors: readonly DeviceSelector[] | undefined, device: Device): boolean | SelectorFault {
  for (const { cel } of selectors ?? []) {
    const selector = compile?.(cel?.expression ?? "") ?? "it is not from the input";
    const verdict = typeof selector === "string" ? { message: selector, isUnknown: true } : selector(device);
    if (verdict !== true) return verdict;
  }
  return true;
}
