// Where the fields that place a pod came from: a line that the user wrote, or an admission rule.
import { ROUTINE_RULES } from "../../admission/draft.ts";
import { ruleBehind } from "../../admission/mutations.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import type { Locate } from "../../scenario/scenario.ts";
import { fieldBehind } from "../../scheduler/explain/pending-pods.ts";
import { type FieldPath, formatPath } from "../../support/input-error.ts";
import type { SourcedField } from "./explanation.ts";

const SPEC_FIELDS = [
  "nodeSelector",
  "tolerations",
  "topologySpreadConstraints",
  "priorityClassName",
  "schedulerName",
  "schedulingGates",
  "resources",
  "overhead",
  "initContainers",
];

const placementFields = ({ spec }: Pod): FieldPath[] => [
  ["metadata", "labels"],
  ...SPEC_FIELDS.map((field) => ["spec", field]),
  ...Object.keys(spec.affinity ?? {}).map((kind) => ["spec", "affinity", kind]),
  ...spec.containers.map((_, position) => ["spec", "containers", position, "resources"]),
];

const isWithin = (path: FieldPath, outer: FieldPath) => outer.every((key, depth) => path[depth] === key);

export function sourcedFields(world: World, pod: Pod, blamed: readonly FieldPath[], locate?: Locate): SourcedField[] {
  const sourced = (path: FieldPath): SourcedField => {
    const write = ruleBehind(world, pod, path);
    const byPolicy = write && !ROUTINE_RULES.has(write.rule) ? write : undefined;
    const source = byPolicy ? byPolicy.source : fieldBehind(world.store, pod, path);
    const location = source && locate?.(source.object, source.path);
    return { field: formatPath(path), writtenBy: byPolicy?.rule ?? null, location };
  };
  const others = placementFields(pod).filter((field) => !blamed.some((path) => isWithin(path, field)));
  return [...blamed.map(sourced), ...others.map(sourced).filter(({ writtenBy }) => writtenBy !== null)];
}
