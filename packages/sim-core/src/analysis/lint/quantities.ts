// Valid quantities that are almost surely in the wrong unit.
import type { FieldPath } from "../../objects/input-error.ts";
import { milliValue, wholeValue } from "../../objects/quantity.ts";
import type { KubeObject, ResourceList } from "../../objects/shapes/meta.ts";
import type { Node } from "../../objects/shapes/node.ts";
import { podSpecOf, templatePathOf } from "../../objects/workload.ts";
import type { Finding } from "./survey.ts";

const SMALLEST_LIKELY_BYTES = 100_000;
const MOST_LIKELY_POD_CPU_MILLI = 99_000;

function* resourceListsOf(object: KubeObject): Generator<[FieldPath, ResourceList | undefined]> {
  if (object.kind === "Node") yield [["status", "allocatable"], (object as Node).status?.allocatable];
  const spec = podSpecOf(object);
  for (const list of ["containers", "initContainers"] as const) {
    for (const [index, { resources }] of spec?.[list]?.entries() ?? []) {
      const path = [...templatePathOf(object.kind), "spec", list, index, "resources"];
      yield [[...path, "requests"], resources?.requests];
      yield [[...path, "limits"], resources?.limits];
    }
  }
}

export function* unitSlips(object: KubeObject): Generator<Finding> {
  for (const [listPath, list] of resourceListsOf(object)) {
    for (const resource of ["cpu", "memory", "ephemeral-storage"]) {
      const quantity = list?.[resource];
      if (quantity === undefined) continue;
      const [text, path] = [String(quantity), [...listPath, resource]];
      const digits = text.replace(/[a-z]+$/i, "");
      if (resource === "cpu") {
        if (object.kind === "Node" || milliValue(quantity) <= MOST_LIKELY_POD_CPU_MILLI) continue;
        const message = `cpu: ${text} is ${milliValue(quantity) / 1000} whole cores`;
        yield { rule: "unit", path, message, mend: `Did you mean ${digits}m?` };
      } else if (/[\dm]$/.test(text) && wholeValue(quantity) > 0 && wholeValue(quantity) < SMALLEST_LIKELY_BYTES) {
        const message = `${resource}: ${text} is ${milliValue(quantity) / 1000} bytes`;
        yield { rule: "unit", path, message, mend: `Did you mean ${digits}Mi?` };
      }
    }
  }
}
