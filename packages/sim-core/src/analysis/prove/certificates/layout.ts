// Where pods are at the start, which of them stay there, and where the others may go.

import { isPoolTaint } from "../../../api/node-state.ts";
import { holdsNode } from "../../../api/pod/state.ts";
import { kindOfRef, nodeRef } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { isTolerated } from "../../../api/taints.ts";
import type { World } from "../../../engine/world.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import { nodeRulesOf } from "../../pod-rules.ts";
import type { Arrival, Mover } from "./movers.ts";
import type { Plan } from "./plan.ts";

/** Other taints, such as a cordon's, may come and go. */
export const isBarredForGood = ({ spec }: Node, pod: Pod): boolean =>
  spec.taints?.some(
    (taint) => taint.effect !== "PreferNoSchedule" && isPoolTaint(taint) && !isTolerated(taint, pod.spec.tolerations),
  ) ?? false;

export class Layout {
  readonly start: World;
  readonly plan: Plan;
  readonly nodes: readonly Node[];
  readonly arrivals: readonly Arrival[];
  readonly placed: readonly Pod[];
  readonly #replaced: Set<Pod>;
  readonly #succeeded: Set<Pod>;
  readonly #changing: Set<Pod>;
  readonly #byNamespace: Map<string | undefined, Pod[]>;
  readonly #reaches = new Map<Arrival, (node: Node) => boolean>();

  constructor(start: World, plan: Plan, movers: readonly Mover[]) {
    this.start = start;
    this.plan = plan;
    this.nodes = start.store.list<Node>("Node");
    this.arrivals = movers.flatMap(({ arrivals }) => arrivals);
    this.#replaced = new Set(this.arrivals.flatMap(({ replaces }) => replaces));
    this.#succeeded = new Set(this.arrivals.flatMap(({ succeeds }) => succeeds));
    this.#changing = new Set(movers.flatMap(({ change, originals }) => (change ? originals : [])));
    this.placed = start.store.list<Pod>("Pod").filter((pod) => holdsNode(pod) && this.nodeOf(pod));
    this.#byNamespace = groupBy(this.placed, ({ metadata }) => metadata.namespace);
  }

  nodeOf({ spec }: Pod): Node {
    return this.start.store.get<Node>(nodeRef(spec.nodeName!))!;
  }

  podsIn(namespace: string | undefined): readonly Pod[] {
    return this.#byNamespace.get(namespace) ?? [];
  }

  /** It counts as an arrival. Any other pod of the start is taken to keep its room to the end. */
  isReplaced(pod: Pod): boolean {
    return this.#replaced.has(pod);
  }

  /** It is stopping by the time that its successor needs a node, so a spread rule counts only one of the two. */
  isSucceeded(pod: Pod): boolean {
    return this.#succeeded.has(pod);
  }

  staysInService({ metadata: { name } }: Node): boolean {
    return !this.plan.emptied.has(name) && !this.plan.closed.has(name);
  }

  /** It is there, on a node in service, for the whole of every run. */
  isFixed(pod: Pod): boolean {
    return !this.#changing.has(pod) && this.staysInService(this.nodeOf(pod));
  }

  /** While its replacement, which has another name, already needs a node. */
  mayBeEvictedAgain({ workload, count, succeeds }: Arrival): boolean {
    const { emptied, upgrade } = this.plan;
    const mayLandOnEmptied = emptied.size > 1 || upgrade !== undefined || (emptied.size > 0 && count > succeeds.length);
    return kindOfRef(workload) === "Deployment" && mayLandOnEmptied;
  }

  /** Whether one of these pods could ever be on the node. */
  reaches(arrival: Arrival, node: Node): boolean {
    return entryOf(this.#reaches, arrival, () => {
      const homes = new Set(arrival.replaces.map(({ spec }) => spec.nodeName));
      const forms = arrival.forms.map((pod) => ({ pod, allows: nodeRulesOf(this.start.store, pod) }));
      return (other: Node) =>
        homes.has(other.metadata.name) ||
        forms.some(({ pod, allows }) => allows(other) && !isBarredForGood(other, pod));
    })(node);
  }
}

/** Every pod that may stand for the arrival. */
export const podsOf = ({ forms, replaces }: Arrival): Pod[] => [...forms, ...replaces];

/** The pods that may be placed besides one of `own`. */
export const othersThan = (own: Arrival, arrivals: readonly Arrival[]) =>
  arrivals
    .map((arrival) => ({ arrival, count: arrival.count - Number(arrival === own) }))
    .filter(({ count }) => count > 0);
