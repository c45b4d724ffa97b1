// A node that is there or on its way, as one simulation fills it.

import { hostPortsOf } from "../../../api/pod/host-ports.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { CSINode } from "../../../api/shapes/storage.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import type { World } from "../../../engine/world.ts";
import { disksOf } from "../../../scheduler/plugins/volumes/disks.ts";
import { fitsIn, minus } from "./amounts.ts";
import type { StateNode } from "./cluster-state.ts";
import { isMisfit } from "./misfit.ts";
import { type Host, type Needs, place, type Ties } from "./placement.ts";

export class ExistingNode implements Host {
  readonly state: StateNode;
  /** Those that the simulation has added. */
  readonly pods: Pod[] = [];
  readonly #world: World;
  #room: Amounts | undefined;
  #ports: Host["ports"] | undefined;

  constructor(world: World, state: StateNode) {
    this.#world = world;
    this.state = state;
  }

  get hostname() {
    return this.state.labels[HOSTNAME_LABEL] ?? this.state.name;
  }

  get taints() {
    return this.state.taints;
  }

  get requirements() {
    return this.state.requirements;
  }

  get ports() {
    this.#ports ??= this.state.pods.flatMap((pod) => hostPortsOf(pod, this.#world.features));
    return this.#ports;
  }

  take(needs: Needs, ties: Ties): boolean {
    this.#room ??= this.state.room();
    if (!fitsIn(needs.demand, this.#room) || isMisfit(place(needs, this, ties, () => ({})))) return false;
    if (!this.#canAttach(needs.pod)) return false;
    this.#room = minus(this.#room, [needs.demand]);
    this.#ports = [...this.ports, ...needs.ports];
    this.pods.push(needs.pod);
    return true;
  }

  #canAttach(pod: Pod): boolean {
    const { store } = this.#world;
    if (disksOf(pod, store).length === 0) return true;
    const disks = [pod, ...this.pods, ...this.state.pods].flatMap((user) => disksOf(user, store));
    return (store.find<CSINode>("CSINode", undefined, this.state.name)?.spec.drivers ?? []).every(
      ({ name, allocatable }) =>
        new Set(disks.filter(({ driver }) => driver === name).map(({ id }) => id)).size <=
        (allocatable?.count ?? Infinity),
    );
  }
}
