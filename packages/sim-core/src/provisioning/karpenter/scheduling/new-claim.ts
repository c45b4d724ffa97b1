// A node that a simulation plans to buy: a set of requirements and of instance types, which each pod narrows.

import type { Amounts } from "../../../api/pod/resources.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import { hasOffering, type InstanceType, meets, shortOfMinValues } from "../instance-types/instance-type.ts";
import { fitsIn, largestOf, minus, plus } from "./amounts.ts";
import { isMisfit, type Misfit } from "./misfit.ts";
import { type Host, type Needs, place, type Ties } from "./placement.ts";
import { isWellKnownLabel, oneOf, type Requirements } from "./requirements.ts";
import type { Template } from "./templates.ts";

export class NewClaim implements Host {
  readonly template: Template;
  readonly hostname: string;
  readonly taints: Host["taints"];
  readonly isOpen = isWellKnownLabel;
  readonly pods: Pod[] = [];
  ports: Host["ports"];
  requirements: Requirements;
  types: readonly InstanceType[];
  /** Of its pods and the pool's DaemonSets. */
  demand: Amounts;
  /** No type has more left than this. */
  #room: Amounts | undefined;

  constructor(template: Template, types: readonly InstanceType[], ordinal: number) {
    this.template = template;
    this.hostname = `hostname-placeholder-${ordinal}`;
    this.taints = template.taints;
    this.ports = template.ports;
    this.requirements = template.requirements.and([oneOf(HOSTNAME_LABEL, [this.hostname])]);
    this.types = types;
    this.demand = template.overhead;
  }

  mayHaveRoom({ demand }: Needs): boolean {
    this.#room ??= minus(largestOf(this.types.map(({ allocatable }) => allocatable)), [this.demand]);
    return fitsIn(demand, this.#room);
  }

  /** Undefined when it has taken the pod. */
  take(needs: Needs, ties: Ties, lowersMinValues = false): Misfit | undefined {
    const outcome = place(needs, this, ties, (requirements) => this.#narrowed(needs, requirements, lowersMinValues));
    if (isMisfit(outcome)) return outcome;
    Object.assign(this, outcome);
    this.ports = [...this.ports, ...needs.ports];
    this.pods.push(needs.pod);
    this.#room = undefined;
    return undefined;
  }

  #narrowed(needs: Needs, wanted: Requirements, lowersMinValues: boolean) {
    const demand = plus(this.demand, [needs.demand]);
    const isSuited = (type: InstanceType) =>
      wanted === this.requirements || (meets(type, wanted) && hasOffering(type, wanted));
    const types = this.types.filter((type) => fitsIn(demand, type.allocatable) && isSuited(type));
    if (types.length === 0)
      return { rule: "InstanceTypes", requirements: wanted, demand, types: this.types } satisfies Misfit;
    const short = shortOfMinValues(types, wanted);
    if (short[0] && !lowersMinValues) return { rule: "MinValues", ...short[0] } satisfies Misfit;
    const requirements = short.reduce(
      (all, { requirement, found }) => all.with({ ...requirement, minValues: found }),
      wanted,
    );
    return { requirements, types, demand };
  }
}
