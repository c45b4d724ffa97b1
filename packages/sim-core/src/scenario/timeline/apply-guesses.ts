// Where the outcome of an apply rests on something that the input does not tell.

import { refOf } from "../../api/ref.ts";
import { isScalable } from "../../api/scale.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PodSpec } from "../../api/shapes/pod.ts";
import { podSpecOf } from "../../api/workload.ts";
import { HPA } from "../../autoscaling/horizontal/metrics.ts";
import { autoscalersOf } from "../../autoscaling/targets.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { isMap, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import { withNulls } from "../manifests/nulls.ts";

const PLACEMENT_FIELDS = [
  "affinity",
  "tolerations",
  "topologySpreadConstraints",
  "priorityClassName",
  "runtimeClassName",
] as const;

/** A failure stands: it is what one of the two possible histories gives. */
function doubt(world: World, live: KubeObject, message: string): void {
  const object = refOf(live);
  const impact = { effect: "delay", workload: object, preexisting: false } as const;
  giveNotice(world, { kind: "unmodelled", id: `apply/${live.metadata.name}`, message, object, impact });
}

/** A manifest that drops `replicas` resets it to 1, and one that never had it leaves the count alone. */
export function noticeKeptReplicas(world: World, live: KubeObject, manifest: KubeObject): void {
  if (
    !isScalable(live) ||
    live.spec.replicas === 1 ||
    [manifest, withNulls(manifest)].some((form) => valueAt(form, ["spec", "replicas"]) !== undefined)
  )
    return;
  const object = refOf(live);
  const message = `The manifest of ${object} has no replicas field, and the input does not show whether the previous manifest had one. If it did, the real count drops to 1; the simulation keeps it at ${live.spec.replicas}.`;
  const isAutoscaled = ([HPA, "ScaledObject"] as const).some((kind) => autoscalersOf(world, kind, object).length > 0);
  if (isAutoscaled) giveNotice(world, { kind: "assumption", id: "apply/autoscaled-replicas", message, object });
  else doubt(world, live, message);
}

function placementFieldsOf(spec: PodSpec | undefined): string[] {
  if (!spec) return [];
  const keysOf = (map: object | undefined, prefix: string) => Object.keys(map ?? {}).map((key) => prefix + key);
  const isSet = (value: unknown) => (isMap(value) || Array.isArray(value) ? Object.keys(value).length > 0 : value);
  return [
    ...PLACEMENT_FIELDS.filter((field) => isSet(spec[field])),
    ...keysOf(spec.nodeSelector, "nodeSelector "),
    ...[...spec.containers, ...(spec.initContainers ?? [])].flatMap(({ name, resources }) => [
      `container ${name}`,
      ...keysOf(resources?.requests, `${name}'s request for `),
    ]),
  ];
}

/** What the last manifest had goes, but what a patch added stays. */
export function noticeDroppedFields(world: World, before: KubeObject, after: KubeObject): void {
  const kept = new Set(placementFieldsOf(podSpecOf(after)));
  const dropped = placementFieldsOf(podSpecOf(before)).filter((field) => !kept.has(field));
  if (dropped.length === 0) return;
  const message = `The manifest of ${refOf(before)} lacks ${listed(dropped)}, and the input does not show whether that came from the previous manifest or from a patch. The simulation removes it; if a patch added it, it would really stay.`;
  doubt(world, before, message);
}

export function noticeUncompared(world: World, live: KubeObject, field: string): void {
  const message = `The ${field} of ${refOf(live)} cannot be changed, and the input lacks the live values to compare with. If the manifest's differ, a real cluster refuses it.`;
  doubt(world, live, message);
}
