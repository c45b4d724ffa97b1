// Where a field of a workload goes in its entry under a scenario's `workloads`.

import { templatePathOf } from "../../../api/workload.ts";
import type { Shorthand } from "../../../scenario/scenario.ts";
import type { WorkloadEntry } from "../../../scenario/shorthands/workloads.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { valueAt } from "../../../support/json.ts";
import type { Difference } from "../differences.ts";

function placeOf({ entry, written }: Shorthand<WorkloadEntry>, path: FieldPath): FieldPath {
  if (valueAt(written, path) !== undefined) return path;
  if (String(path) === "spec,replicas") return ["replicas"];
  const podSpec = [...templatePathOf(entry.kind), "spec"];
  if (!podSpec.every((key, at) => path[at] === key)) return path;
  const inPod = path.slice(podSpec.length);
  if (inPod[0] !== "topologySpreadConstraints" || !entry.spread || inPod.length < 3) return ["pod", ...inPod];
  return ["spread", ...inPod.slice(Array.isArray(written.spread) ? 1 : 2)];
}

/** `spec` and `pod` are merged in, so a null there removes what the short form would fill in. */
export function inShortForm(short: Shorthand<WorkloadEntry>, { path, value }: Difference): Difference {
  const place = placeOf(short, path);
  return { path: place, value: value === undefined && valueAt(short.written, place) === undefined ? null : value };
}
