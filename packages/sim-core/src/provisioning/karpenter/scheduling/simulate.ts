// Karpenter's own scheduler. It binds nothing: it finds the nodes to buy, and kube-scheduler then fills them its own way.

import { hostPortsOf } from "../../../api/pod/host-ports.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import { controllerRefOf, refOf } from "../../../api/ref.ts";
import type { Pod, PodSpec } from "../../../api/shapes/pod.ts";
import { usesClaims } from "../../../api/storage/claims.ts";
import { inAnyOrder } from "../../../engine/choices/any-order.ts";
import { replicaKey } from "../../../scheduler/cache/pod-signature.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import { isStatic } from "../node-pool.ts";
import { demandOf, largestOf } from "./amounts.ts";
import type { ClusterState, StateNode } from "./cluster-state.ts";
import { ExistingNode } from "./existing-node.ts";
import { chargedWith, limitPassedBy, limitsLeft } from "./limits.ts";
import type { Misfit } from "./misfit.ts";
import { NewClaim } from "./new-claim.ts";
import type { Host, Needs, Ties } from "./placement.ts";
import {
  nodeRequirementsOf,
  relaxed,
  strictRequirementsOf,
  toleratingSoftTaints,
  withoutPreferences,
} from "./preferences.ts";
import type { Template } from "./templates.ts";
import { Topology } from "./topology.ts";
import { volumeAlternativesOf } from "./volumes.ts";

export type Misfits = ReadonlyMap<Template, Misfit>;

export interface Plan {
  claims: readonly NewClaim[];
  /** Those that take pods. */
  existing: readonly ExistingNode[];
  failures: ReadonlyMap<Pod, Misfits>;
}

/** Pods with the same one can stand in for each other. */
const likenessOf = (pod: Pod) => (usesClaims(pod) || !controllerRefOf(pod) ? refOf(pod) : replicaKey(pod));

/** Largest first, then oldest. What is left is decided by UID, which is random. */
function inQueueOrder(pods: readonly Pod[], ties: Ties): Pod[] {
  const rankOf = ({ spec, metadata }: Pod) => {
    const { cpu = 0, memory = 0 } = demandOf(spec);
    return { cpu, memory, created: metadata.creationTimestamp ?? "" };
  };
  return [...groupBy(pods, (pod) => Object.values(rankOf(pod)).join(" ")).values()]
    .map((equals) => ({ equals, ...rankOf(equals[0]!) }))
    .sort((a, b) => b.cpu - a.cpu || b.memory - a.memory || compareText(a.created, b.created))
    .flatMap(({ equals }) => [
      ...inAnyOrder(ties, "tie", "Karpenter's next pod", [...groupBy(equals, likenessOf).values()], refOf),
    ]);
}

class Simulation {
  readonly claims: NewClaim[] = [];
  readonly existing: ExistingNode[];
  readonly #state: ClusterState;
  readonly #ties: Ties;
  readonly #nodes: readonly StateNode[];
  readonly #specs: Map<Pod, PodSpec>;
  readonly #topology: Topology;
  readonly #templates: Template[];
  readonly #limits = new Map<Template, Amounts>();

  constructor(state: ClusterState, pods: readonly Pod[], nodes: readonly StateNode[], ties: Ties) {
    const ignoresPreferences = state.config.flags["preference-policy"] === "Ignore";
    this.#state = state;
    this.#ties = ties;
    this.#nodes = nodes;
    this.#specs = new Map(pods.map((pod) => [pod, ignoresPreferences ? withoutPreferences(pod.spec) : pod.spec]));
    this.#topology = new Topology(state, this.#specs, nodes);
    this.#templates = state.templates().filter(({ pool }) => !isStatic(pool));
    this.existing = nodes.map((node) => new ExistingNode(state.world, node));
  }

  /** Undefined when the pod has a place. */
  schedule(pod: Pod): Misfits | undefined {
    const { store, features } = this.#state.world;
    const fixed = {
      pod,
      demand: demandOf(pod.spec),
      ports: hostPortsOf(pod, features),
      volumes: volumeAlternativesOf(pod, store),
    };
    for (let spec = this.#specs.get(pod)!; ; ) {
      const constraints = this.#topology.constraintsOn(pod, spec, strictRequirementsOf(spec));
      const needs = { ...fixed, spec, requirements: nodeRequirementsOf(spec), constraints };
      const misfits = new Map<Template, Misfit>();
      const host = this.#onExisting(needs) ?? this.#onPlanned(needs) ?? this.#onNew(needs, misfits);
      if (host) return void this.#topology.record(pod, host.taints, host.requirements);
      const next = relaxed(spec) ?? (this.#hasSoftTaints() ? toleratingSoftTaints(spec) : spec);
      if (next === spec) return misfits;
      spec = next;
    }
  }

  #hasSoftTaints(): boolean {
    return this.#templates.some(({ taints }) => taints.some(({ effect }) => effect === "PreferNoSchedule"));
  }

  #onExisting(needs: Needs): Host | undefined {
    return this.existing.find((node) => node.take(needs, this.#ties));
  }

  #onPlanned(needs: Needs): Host | undefined {
    this.claims.sort((a, b) => a.pods.length - b.pods.length);
    return this.claims.find((claim) => claim.mayHaveRoom(needs) && !claim.take(needs, this.#ties));
  }

  #onNew(needs: Needs, misfits: Map<Template, Misfit>): Host | undefined {
    const lowersMinValues = this.#state.config.flags["min-values-policy"] === "BestEffort";
    for (const template of this.#templates) {
      const left = entryOf(this.#limits, template, () => limitsLeft(template.pool, this.#nodes));
      const types = template.types.filter(({ capacity }) => !limitPassedBy(capacity, left));
      if (types.length === 0 && template.types[0]) {
        misfits.set(template, { rule: "Limits", resource: limitPassedBy(template.types[0].capacity, left)!, left });
        continue;
      }
      const claim = new NewClaim(template, types, this.claims.length);
      const misfit = claim.take(needs, this.#ties, lowersMinValues);
      if (misfit) {
        misfits.set(template, misfit);
        continue;
      }
      this.claims.push(claim);
      // It may still become the largest of its types. The count of nodes is not charged until the next pass.
      this.#limits.set(template, chargedWith(left, [largestOf(claim.types.map(({ capacity }) => capacity))]));
      return claim;
    }
    return undefined;
  }
}

/** Places the pods on those nodes and on new ones. It changes nothing. */
export function simulate(state: ClusterState, pods: readonly Pod[], nodes: readonly StateNode[], ties: Ties): Plan {
  const simulation = new Simulation(state, pods, nodes, ties);
  let [waiting, failures] = [inQueueOrder(pods, ties), new Map<Pod, Misfits>()];
  // A pod that fails goes to the back, since one that it must be beside may come after it.
  for (let before = Infinity; waiting.length > 0 && waiting.length < before; waiting = [...failures.keys()]) {
    before = waiting.length;
    failures = new Map();
    const failedAlike = new Map<string, Misfits>();
    for (const pod of waiting) {
      const misfits = (failedAlike.size > 0 && failedAlike.get(likenessOf(pod))) || simulation.schedule(pod);
      if (!misfits) failedAlike.clear();
      else {
        failures.set(pod, misfits);
        failedAlike.set(likenessOf(pod), misfits);
      }
    }
  }
  return { claims: simulation.claims, existing: simulation.existing.filter((node) => node.pods.length > 0), failures };
}
