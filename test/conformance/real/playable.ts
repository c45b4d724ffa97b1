import { kindNamed } from "@simsched/core/api/kinds";
import { controllerOf, kindOfRef, refOf } from "@simsched/core/api/ref";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { objectsAppliedBy } from "@simsched/core/scenario/timeline/actions";
import { PLAYED_ACTIONS } from "./user.ts";

const PLAYED_GROUPS = [
  "",
  "apps",
  "batch",
  "policy",
  "scheduling.k8s.io",
  "node.k8s.io",
  "storage.k8s.io",
  "resource.k8s.io",
];

const isPlayed = ({ kind }: KubeObject) =>
  kind !== "CronJob" && PLAYED_GROUPS.includes(kindNamed(kind)?.group ?? "unknown");

/** What the scenario needs that four programs and two stand-ins cannot give, if anything. */
export function whyUnplayable({ existing, created, running, nodeGroups, timeline }: Scenario): string | undefined {
  const foreign = [...existing, ...created, ...timeline.flatMap(objectsAppliedBy)].find((object) => !isPlayed(object));
  const owned = existing.find(controllerOf);
  const entry = timeline.find(
    ({ action, everyMs, args }) =>
      !PLAYED_ACTIONS.includes(action) || everyMs || (typeof args === "string" && kindOfRef(args) === "Zone"),
  );
  if (nodeGroups.length > 0) return "it has node groups";
  if (foreign) return `it has a ${foreign.kind}`;
  if (running.length > 0) return "it has workloads that are already running";
  if (owned) return `${refOf(owned)} already has an owner`;
  return entry && `its timeline has a \`${entry.action}\` that repeats, names a zone, or needs real nodes`;
}
