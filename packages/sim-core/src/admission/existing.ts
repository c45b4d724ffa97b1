// Objects that are already there skip admission, and get only what no stored object can be without.
import { withDefaults } from "../api/defaults/defaults.ts";
import { withLabelKeysMerged } from "../api/defaults/label-keys.ts";
import type { PriorityClass } from "../api/shapes/cluster.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { PodSpec } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import { memoByIdentity } from "../support/memo.ts";
import { resolvePriority } from "./builtin/priority.ts";

/**
 * Idempotent. A priority that is given stays, since its class may have changed since. `declared` holds further
 * objects among which to look for classes, such as those that are created at time 0.
 */
export function settleExisting(objects: readonly KubeObject[], declared: readonly KubeObject[] = []): KubeObject[] {
  const classes = [...objects, ...declared]
    .filter((object): object is PriorityClass => object.kind === "PriorityClass")
    .map(withDefaults);
  const prioritized = memoByIdentity((spec: PodSpec): PodSpec => {
    const resolved = resolvePriority(spec.priorityClassName, classes);
    return resolved ? { ...resolved, ...spec, priority: resolved.priority } : spec;
  });
  return objects.map((given) => {
    const object = withDefaults(given);
    if (!isPod(object)) return object;
    const { spec } = object;
    return withLabelKeysMerged(spec.priority === undefined ? { ...object, spec: prioritized(spec) } : object);
  });
}
