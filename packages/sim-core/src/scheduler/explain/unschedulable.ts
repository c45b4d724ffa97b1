// Why a pod that fits nowhere is Pending, in a sentence and a few lines.

import { describeAmount } from "../../api/quantity.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { HOSTNAME_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { countOf } from "../../support/collections.ts";
import { counted, listed } from "../../support/phrases.ts";
import type { Obstacle } from "../framework/filter.ts";
import { defaultPluginNamed } from "../plugins/default-plugins.ts";
import { SKEWED } from "../plugins/pod-topology-spread/pod-topology-spread.ts";
import { groupRows, type NodesAlike } from "./near-misses.ts";
import { type SpreadReport, spreadRows } from "./spread-report.ts";

const MOST_ROWS = 6;

function needBehind({ plugin, shortage }: Obstacle): string {
  if (!shortage) return defaultPluginNamed(plugin)?.needs ?? `a node that ${plugin} accepts`;
  const { resource, need } = shortage;
  if (resource === "pods") return "room for one more pod";
  const amount = describeAmount(resource, need);
  return `${amount} ${/\d$/.test(amount) ? "free" : "of free"} ${resource}`;
}

const needsOf = ({ obstacles }: NodesAlike) => listed([...new Set(obstacles.map(needBehind))]);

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
export const isSkewed = (groups: readonly NodesAlike[]): boolean =>
  groups[0]?.obstacles.every(({ reason }) => reason === SKEWED.reasons[0]) ?? false;

/** The constraint that alone keeps the pod from the nearest nodes, if one does. */
function blockingSpread(groups: readonly NodesAlike[], spread: readonly SpreadReport[]): SpreadReport | undefined {
  if (!isSkewed(groups)) return undefined;
  const position = groups[0]!.obstacles[0]!.field?.at(-1) ?? null;
  return spread.find((report) => report.whenUnsatisfiable === "DoNotSchedule" && report.position === position);
}

export function describeUnschedulable(groups: readonly NodesAlike[], spread: readonly SpreadReport[]) {
  const skewed = blockingSpread(groups, spread);
  if (skewed) return { summary: spreadSummary(skewed), details: spreadRows(skewed, MOST_ROWS) };
  const own = groups.filter(({ obstacles }) => !obstacles.some(({ namesOtherNodes }) => namesOtherNodes));
  if (own.length === 1 && own[0]!.nodes.length === 1 && groups.length > 1) {
    const summary = `The pod can run only on ${own[0]!.nodes[0]}, and needs ${needsOf(own[0]!)}.`;
    return { summary, details: groupRows(own, MOST_ROWS) };
  }
  const nearest = groups[0];
  if (!nearest) return { summary: "The cluster has no nodes.", details: [] };
  const explainsEveryNode = groups.every(({ obstacles }) =>
    obstacles.some(({ reason }) => nearest.obstacles.some((other) => other.reason === reason)),
  );
  const summary = `The pod needs ${needsOf(nearest)}${explainsEveryNode ? ", and no node offers that" : ", but each node that meets this fails another rule"}.`;
  return { summary, details: groupRows(groups, MOST_ROWS) };
}

/** What keeps a pod out of the queue altogether. */
export function describeUnqueued({ spec }: Pod, isGated: boolean) {
  if (!isGated) {
    const summary = `The pod waits for the scheduler ${spec.schedulerName}, which is not simulated.`;
    return { summary, rule: "schedulerName", kind: "OtherScheduler" as const, field: ["spec", "schedulerName"] };
  }
  const gates = listed(spec.schedulingGates!.map(({ name }) => name));
  const summary = `The pod is not scheduled until something removes its scheduling gates: ${gates}.`;
  return { summary, rule: "SchedulingGates", kind: "SchedulingGates" as const, field: ["spec", "schedulingGates"] };
}
