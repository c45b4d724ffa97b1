// Why a pod that fits nowhere is Pending, in a sentence and a few lines.

import { describeAmount } from "../api/quantity.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../api/well-known.ts";
import { countOf } from "../support/collections.ts";
import { counted, listed } from "../support/phrases.ts";
import { groupRows, type NodeGrouping } from "./near-misses.ts";
import type { Obstacle } from "./plugin.ts";
import { SKEWED } from "./plugins/pod-topology-spread.ts";
import { type SpreadReport, spreadRows } from "./spread-report.ts";

const MOST_ROWS = 6;

const WANTS: Record<string, string> = {
  NodeUnschedulable: "a node that is not cordoned",
  TaintToleration: "a node whose taints it tolerates",
  NodeAffinity: "a node that its node selector and affinity allow",
  NodePorts: "a node where its host ports are free",
  VolumeRestrictions: "a volume that no other pod holds",
  NodeVolumeLimits: "a node that can attach its volumes",
  VolumeBinding: "a node where its volumes can be had",
  VolumeZone: "a node in the zone of its volume",
  PodTopologySpread: "a node that its spread constraints allow",
  InterPodAffinity: "a node that pod affinity and anti-affinity allow",
};

function wantBehind({ plugin, shortage }: Obstacle): string {
  if (!shortage) return WANTS[plugin] ?? `a node that ${plugin} accepts`;
  const { resource, need } = shortage;
  if (resource === "pods") return "room for one more pod";
  const amount = describeAmount(resource, need);
  return `${amount} ${/\d$/.test(amount) ? "free" : "of free"} ${resource}`;
}

const wantsOf = ({ obstacles }: NodeGrouping) => listed([...new Set(obstacles.map(wantBehind))]);

/** As a DaemonSet's pod does on every node but its own. */
const namesAnotherNode = ({ plugin, detail }: Obstacle) =>
  plugin === "NodeAffinity" && detail.includes("metadata.name=");

function spreadSummary({ topologyKey, maxSkew, minDomains, minimum, limit, domains }: SpreadReport): string {
  const place = { [HOSTNAME_LABEL]: "node", [ZONE_LABEL]: "zone" }[topologyKey] ?? `${topologyKey} domain`;
  const holding = limit === 0 ? "no matching pod" : `at most ${counted(limit, "matching pod")}`;
  const counting = countOf(domains, ({ excluded }) => excluded === null);
  const floor =
    counting < (minDomains ?? 0)
      ? `with ${counted(counting, "domain")} where minDomains is ${minDomains} the minimum counts as 0`
      : `the emptiest domain has ${minimum}`;
  return `The new pod needs a ${place} with ${holding} (maxSkew ${maxSkew}, and ${floor}).`;
}

/** Whether only spread constraints keep the pod from the nearest nodes. */
export const isSkewed = (groups: readonly NodeGrouping[]): boolean =>
  groups[0]?.obstacles.every(({ reason }) => reason === SKEWED.reasons[0]) ?? false;

/** The constraint that alone keeps the pod from the nearest nodes, if one does. */
function blockingSpread(groups: readonly NodeGrouping[], spread: readonly SpreadReport[]): SpreadReport | undefined {
  if (!isSkewed(groups)) return undefined;
  const position = groups[0]!.obstacles[0]!.field?.at(-1) ?? null;
  return spread.find((report) => report.whenUnsatisfiable === "DoNotSchedule" && report.position === position);
}

export function describeStranding(groups: readonly NodeGrouping[], spread: readonly SpreadReport[]) {
  const skewed = blockingSpread(groups, spread);
  if (skewed) return { summary: spreadSummary(skewed), details: spreadRows(skewed, MOST_ROWS) };
  const own = groups.filter(({ obstacles }) => !obstacles.some(namesAnotherNode));
  if (own.length === 1 && own[0]!.nodes.length === 1 && groups.length > 1) {
    const summary = `The pod can run only on ${own[0]!.nodes[0]}, and needs ${wantsOf(own[0]!)}.`;
    return { summary, details: groupRows(own, MOST_ROWS) };
  }
  const nearest = groups[0];
  if (!nearest) return { summary: "The cluster has no nodes.", details: [] };
  const isWholeStory = groups.every(({ obstacles }) =>
    obstacles.some(({ reason }) => nearest.obstacles.some((other) => other.reason === reason)),
  );
  const summary = `The pod needs ${wantsOf(nearest)}${isWholeStory ? ", and no node offers that" : "; the nodes that offer that fail other rules"}.`;
  return { summary, details: groupRows(groups, MOST_ROWS) };
}

/** What keeps a pod out of the queue altogether. */
export function describeHoldUp({ spec }: Pod, isGated: boolean) {
  if (!isGated) {
    const summary = `The pod waits for the scheduler ${spec.schedulerName}, which is not simulated.`;
    return { summary, rule: "schedulerName", field: ["spec", "schedulerName"] };
  }
  const gates = listed(spec.schedulingGates!.map(({ name }) => name));
  const summary = `The pod is not scheduled until something removes its scheduling gates: ${gates}.`;
  return { summary, rule: "SchedulingGates", field: ["spec", "schedulingGates"] };
}
