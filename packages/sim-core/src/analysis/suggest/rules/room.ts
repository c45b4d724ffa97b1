// Changes that make room for pods: priority, another node, a larger node group.

import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { HIGHEST_USER_PRIORITY } from "../../../api/well-known.ts";
import { templatePathOf } from "../../../api/workload.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import type { JsonMap } from "../../../support/json.ts";
import { type Edits, escalating, type ProposedChange } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { countsUpTo, nodeChanges, pendingPods } from "./nodes.ts";
import { namesOf } from "./rollout.ts";

const PRIORITY_STEP = 1000;
const MOST_RAISED_SINGLY = 4;

function withPriority(workloads: readonly Workload[], value: number): Edits {
  const name = `priority-${value}`;
  const setClass = (workload: Workload) => ({
    target: refOf(workload),
    merge: [...templatePathOf(workload.kind), "spec"].reduceRight<JsonMap>((inner, key) => ({ [key]: inner }), {
      priorityClassName: name,
    }),
  });
  return {
    objects: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name }, value }],
    patch: workloads.map(setClass),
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

function groupChanges(incident: Incident): ProposedChange[] {
  const waiting = new Set(incident.causes("NodeGroupMax").map(({ workload }) => workload));
  const stranded = incident.causes().filter(({ workload }) => waiting.has(workload));
  if (stranded.length === 0) return [];
  const mostNeeded = Math.max(
    1,
    sumOf(groupBy(stranded, ({ workload }) => workload).values(), (causes) =>
      Math.max(...causes.map((cause) => pendingPods(cause).length)),
    ),
  );
  return incident.resolved.shorthands.nodeGroups.flatMap(({ entry: { name, max }, written }) =>
    escalating(
      countsUpTo(mostNeeded).map((more) => ({
        title: `Raise the maximum of node group ${name} from ${max} to ${max + more}`,
        edits: { nodeGroups: [{ ...written, max: max + more }] },
      })),
    ),
  );
}

export function roomChanges(incident: Incident): ProposedChange[] {
  const stranded = incident
    .causes()
    .filter(
      ({ problem, rules }) =>
        problem === "stranded" && !rules.includes("ClusterAutoscaler") && !rules.includes("Karpenter"),
    );
  return [...priorityChanges(incident), ...groupChanges(incident), ...nodeChanges(incident, stranded)];
}
