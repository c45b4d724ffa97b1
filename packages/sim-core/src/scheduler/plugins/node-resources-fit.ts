import { describeAmount } from "../../api/quantity.ts";
import { entryOf } from "../../support/collections.ts";
import { deepEqual } from "../../support/json.ts";
import { amountIn, demandOf } from "../cluster/demand.ts";
import { CPU, MEMORY, PODS, ROW, USED_CPU, USED_MEMORY, USED_PODS } from "../cluster/rows.ts";
import { type Filter, keepWhere, type Obstacle, type Plugin, type Rejection, type Subject } from "../plugin.ts";
import { allocationScore } from "./allocation-score.ts";

const NAME = "NodeResourcesFit";

const reasonFor = (resource: string) => (resource === "pods" ? "Too many pods" : `Insufficient ${resource}`);

function otherResourcesOf({ demand: { others = {} }, args }: Subject): string[] {
  const { ignoredResources = [], ignoredResourceGroups = [] } = args.NodeResourcesFit ?? {};
  const isExtended = (resource: string) => resource.includes("/") && !resource.includes("kubernetes.io/");
  const isIgnored = (resource: string) =>
    ignoredResources.includes(resource) || ignoredResourceGroups.includes(resource.split("/")[0]!);
  return Object.keys(others).filter((resource) => !(isExtended(resource) && isIgnored(resource)));
}

function describeShortage({ cluster, demand, pod }: Subject, slot: number, resource: string): Obstacle {
  const allocatable = cluster.allocatable(slot, resource);
  const need = resource === "pods" ? 1 : amountIn(demand, resource);
  const free = allocatable - cluster.used(slot, resource);
  const shown = (amount: number) => describeAmount(resource, amount);
  const supply =
    need > allocatable
      ? `the whole node has ${shown(allocatable)}`
      : `${shown(free)} free, ${shown(need - free)} short`;
  return {
    plugin: NAME,
    reason: reasonFor(resource),
    detail:
      resource === "pods" ? `all ${allocatable} pod places are taken` : `needs ${shown(need)} ${resource}, ${supply}`,
    field: resource === "pods" ? undefined : requestField(pod.spec, resource),
    shortage: { resource, need, free, shortfall: need - free },
  };
}

function requestField(spec: Subject["pod"]["spec"], resource: string) {
  if (spec.resources?.requests?.[resource] !== undefined) return ["spec", "resources", "requests", resource];
  const position = spec.containers.findIndex(({ resources }) => resources?.requests?.[resource] !== undefined);
  return position < 0 ? ["spec", "containers"] : ["spec", "containers", position, "resources", "requests", resource];
}

/** A verdict is a set of bits: this one, and above it one for each resource that is short. */
const LARGER_THAN_NODE = 1;
const shortOf = (position: number) => 2 << position;

const BASIC_RESOURCES = ["pods", "cpu", "memory"];
/** By verdict. Pods that ask for nothing else share them, which keeps the tally of a failure short. */
const basicRejections = new Map<number, Rejection>();

function siftByRows({ cluster, demand }: Subject, slots: Int32Array, from: number, to: number): number {
  const { rows, leastFree } = cluster;
  if (leastFree.pods > 0 && leastFree.cpuMilli >= demand.cpuMilli && leastFree.memoryBytes >= demand.memoryBytes)
    return to;
  // A pod that asks for none of a resource fits even a node that is overcommitted.
  const cpuMilli = demand.cpuMilli || Number.NEGATIVE_INFINITY;
  const memoryBytes = demand.memoryBytes || Number.NEGATIVE_INFINITY;
  let end = from;
  for (let at = from; at < to; at++) {
    const slot = slots[at]!;
    const row = slot * ROW;
    const fits =
      rows[row + USED_PODS]! < rows[row + PODS]! &&
      rows[row + USED_CPU]! + cpuMilli <= rows[row + CPU]! &&
      rows[row + USED_MEMORY]! + memoryBytes <= rows[row + MEMORY]!;
    if (fits) slots[end++] = slot;
  }
  return end;
}

class FitFilter implements Filter {
  readonly #subject: Subject;
  readonly #resources: readonly string[];
  readonly #rejections: Map<number, Rejection>;

  constructor(subject: Subject) {
    const { others } = subject.demand;
    this.#subject = subject;
    this.#resources = others ? [...BASIC_RESOURCES, ...otherResourcesOf(subject)] : BASIC_RESOURCES;
    this.#rejections = others ? new Map() : basicRejections;
  }

  check(slot: number): Rejection | undefined {
    const verdict = this.#verdictOn(slot);
    return verdict === 0 ? undefined : this.#rejectionFor(verdict);
  }

  sift(slots: Int32Array, from: number, to: number): number {
    const end = siftByRows(this.#subject, slots, from, to);
    return this.#subject.demand.others ? keepWhere(slots, from, end, (slot) => this.#verdictOn(slot) === 0) : end;
  }

  explain(slot: number): Obstacle[] {
    return this.#shortIn(this.#verdictOn(slot)).map((resource) => describeShortage(this.#subject, slot, resource));
  }

  #verdictOn(slot: number): number {
    const { cluster, demand } = this.#subject;
    const { rows } = cluster;
    const { cpuMilli, memoryBytes } = demand;
    const row = slot * ROW;
    let verdict = rows[row + USED_PODS]! >= rows[row + PODS]! ? shortOf(0) : 0;
    if (cpuMilli > 0 && cpuMilli > rows[row + CPU]! - rows[row + USED_CPU]!) {
      verdict |= shortOf(1) | (cpuMilli > rows[row + CPU]! ? LARGER_THAN_NODE : 0);
    }
    if (memoryBytes > 0 && memoryBytes > rows[row + MEMORY]! - rows[row + USED_MEMORY]!) {
      verdict |= shortOf(2) | (memoryBytes > rows[row + MEMORY]! ? LARGER_THAN_NODE : 0);
    }
    for (let position = BASIC_RESOURCES.length; position < this.#resources.length; position++) {
      const resource = this.#resources[position]!;
      const beyondNode = amountIn(demand, resource) - cluster.allocatable(slot, resource);
      if (beyondNode + cluster.used(slot, resource) <= 0) continue;
      verdict |= shortOf(position) | (beyondNode > 0 ? LARGER_THAN_NODE : 0);
    }
    return verdict;
  }

  #shortIn(verdict: number): string[] {
    return this.#resources.filter((_, position) => verdict & shortOf(position));
  }

  #rejectionFor(verdict: number): Rejection {
    return entryOf(this.#rejections, verdict, () => ({
      plugin: NAME,
      reasons: this.#shortIn(verdict).map(reasonFor),
      preemptionMayHelp: !(verdict & LARGER_THAN_NODE),
    }));
  }
}

export const nodeResourcesFit: Plugin = {
  name: NAME,
  filter: (subject) => new FitFilter(subject),
  score: allocationScore,
  scoresByLoad: true,
  retryWhen: {
    podLeft: () => true,
    podChanged: (_pod, before, after) => !deepEqual(demandOf(before), demandOf(after)),
    nodeChanged: (_pod, before, after) => !!after && !deepEqual(before?.status.allocatable, after.status.allocatable),
  },
};
