// Changes that make room for pods: priority, another node, a larger node group.

import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { HIGHEST_USER_PRIORITY } from "../../../api/well-known.ts";
import { templateOf } from "../../../api/workload.ts";
import { type Edits, escalating, type ProposedChange } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { nodeGroupChanges } from "./node-groups.ts";
import { nodeChanges } from "./nodes.ts";
import { namesOf } from "./rollout.ts";
import { toTemplate } from "./where-written.ts";

const PRIORITY_STEP = 1000;
const MOST_RAISED_SINGLY = 4;

const priorityClass = (name: string, value: number) => ({
  apiVersion: "scheduling.k8s.io/v1",
  kind: "PriorityClass",
  metadata: { name },
  value,
});

function withPriority(workloads: readonly Workload[], value: number): Edits {
  const name = `priority-${value}`;
  return {
    objects: [priorityClass(name, value)],
    patch: workloads.map((workload) => toTemplate(workload, { spec: { priorityClassName: name } })),
  };
}

/** No higher than it takes: what outranks the workloads now goes on doing so if that is enough. */
function raisingPriority({ world: { store } }: Incident, workloads: readonly Workload[]): ProposedChange[] {
  if (workloads.length === 0) return [];
  const prioritiesOf = (pods: readonly Pod[]) => new Set(pods.map(({ spec }) => spec.priority ?? 0));
  const own = Math.max(...prioritiesOf(workloads.flatMap((workload) => store.podsOf(refOf(workload)))));
  const levels = [...prioritiesOf(store.list<Pod>("Pod"))]
    .filter((level) => level >= own && level < HIGHEST_USER_PRIORITY)
    .sort((a, b) => a - b);
  return escalating(
    levels.map((level, at) => {
      const next = levels[at + 1];
      const ceiling = next === undefined ? HIGHEST_USER_PRIORITY : Math.ceil((level + next) / 2);
      const outranked = next === undefined ? "the other pods" : `the pods of priority ${level}`;
      return {
        title: `Give ${namesOf(workloads)} a priority above ${outranked}`,
        tradeOff: "Other pods are evicted to make way.",
        edits: withPriority(workloads, Math.min(level + PRIORITY_STEP, ceiling)),
      };
    }),
  );
}

function priorityChanges(incident: Incident): ProposedChange[] {
  const crowdedOut = incident.workloadsOf(incident.causes("NodeResourcesFit"));
  const all = distinct([...crowdedOut, ...incident.workloadsViolating("evictions")]);
  const named = all.filter((workload) => incident.named.has(refOf(workload)));
  const singly = all.length <= MOST_RAISED_SINGLY ? all.map((workload) => [workload]) : [];
  return [named, ...singly, all].flatMap((workloads) => raisingPriority(incident, workloads));
}

function missingClasses(incident: Incident): ProposedChange[] {
  return incident.workloadsOf(incident.causesOf("PriorityClass")).flatMap((workload) => {
    const name = templateOf(workload).spec.priorityClassName;
    if (!name || incident.world.store.find("PriorityClass", undefined, name)) return [];
    return {
      title: `Create the PriorityClass ${name}, which ${namesOf([workload])} names`,
      tradeOff: `Its value of ${PRIORITY_STEP} is a guess, and outranks the pods that have no class.`,
      edits: { objects: [priorityClass(name, PRIORITY_STEP)] },
    };
  });
}

export function roomChanges(incident: Incident): ProposedChange[] {
  const stranded = incident
    .causes()
    .filter(
      ({ problem, rules }) =>
        problem === "stranded" && !rules.includes("ClusterAutoscaler") && !rules.includes("Karpenter"),
    );
  return [
    ...missingClasses(incident),
    ...priorityChanges(incident),
    ...nodeGroupChanges(incident),
    ...nodeChanges(incident, stranded),
  ];
}
