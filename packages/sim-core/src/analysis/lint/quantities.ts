// Valid quantities that are almost surely in the wrong unit.

import { milliValue, wholeValue } from "../../api/quantity.ts";
import type { KubeObject, Quantity, ResourceList } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { podSpecOf, templatePathOf } from "../../api/workload.ts";
import type { FieldPath } from "../../support/input-error.ts";
import type { LintFinding } from "./lint-input.ts";

const SMALLEST_LIKELY_BYTES = 100_000;
const MOST_LIKELY_POD_CPU_MILLI = 99_000;

const IN_BYTES = ["memory", "ephemeral-storage"];
const RESOURCES = ["cpu", ...IN_BYTES];

type UnitMistake = Pick<LintFinding, "message" | "mend">;

const digitsOf = (quantity: Quantity) => String(quantity).replace(/[a-z]+$/i, "");

function cpuMistake(quantity: Quantity): UnitMistake | undefined {
  if (milliValue(quantity) <= MOST_LIKELY_POD_CPU_MILLI) return undefined;
  const message = `cpu: ${quantity} is ${milliValue(quantity) / 1000} whole cores`;
  return { message, mend: `Did you mean ${digitsOf(quantity)}m?` };
}

function byteMistake(resource: string, quantity: Quantity): UnitMistake | undefined {
  const bytes = wholeValue(quantity);
  if (bytes <= 0 || bytes >= SMALLEST_LIKELY_BYTES || !/[\dm]$/.test(String(quantity))) return undefined;
  const message = `${resource}: ${quantity} is ${milliValue(quantity) / 1000} bytes`;
  return { message, mend: `Did you mean ${digitsOf(quantity)}Mi?` };
}

function mistakesIn(path: FieldPath, list: ResourceList | undefined, resources: readonly string[]): LintFinding[] {
  const findings: LintFinding[] = [];
  for (const resource of resources) {
    const quantity = list?.[resource];
    const mistake =
      quantity !== undefined && (resource === "cpu" ? cpuMistake(quantity) : byteMistake(resource, quantity));
    if (mistake) findings.push({ rule: "unit", path: [...path, resource], ...mistake });
  }
  return findings;
}

export function unitMistakes(object: KubeObject): LintFinding[] {
  if (object.kind === "Node")
    return mistakesIn(["status", "allocatable"], (object as Node).status?.allocatable, IN_BYTES);
  const spec = podSpecOf(object);
  return (["containers", "initContainers"] as const).flatMap((list) =>
    (spec?.[list] ?? []).flatMap(({ resources }, index) => {
      const path = [...templatePathOf(object.kind), "spec", list, index, "resources"];
      return (["requests", "limits"] as const).flatMap((side) =>
        mistakesIn([...path, side], resources?.[side], RESOURCES),
      );
    }),
  );
}
