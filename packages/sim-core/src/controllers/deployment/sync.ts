// One reconcile of a Deployment. Like Kubernetes', it makes one move and leaves the next to the next reconcile,
// so that ReplicaSets and the scheduler can act in between.

import { isTerminating } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import { revised } from "../../api/revised.ts";
import { hasLabels } from "../../api/selector.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { createObject, updateObject } from "../../engine/api.ts";
import type { World } from "../../engine/world.ts";
import { deleteFromHistory } from "../owned/pod-control.ts";
import { podCountsOf } from "../owned/pod-counts.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { templateHash } from "../owned/template.ts";
import { isRolling } from "./bounds.ts";
import {
  type Generations,
  generationsFrom,
  generationsOf,
  newReplicaSet,
  REVISION_ANNOTATION,
  revisionOf,
  sizeAnnotations,
  sizeOf,
} from "./replica-sets.ts";
import { nextCurrentSize, type Resize, rescale, shrinkOld, wasScaled } from "./sizing.ts";
import { countsOf, isComplete, updateStatus } from "./status.ts";

export const DEPLOYMENT_CONTROLLER = "deployment-controller";
const DEFAULT_HISTORY_LIMIT = 10;

export function hasPodsLeft(world: World, set: ReplicaSet): boolean {
  const { active, terminating } = podCountsOf(world, refOf(set));
  return active + terminating + (set.status?.replicas ?? 0) > 0;
}

export class DeploymentSync {
  #refused: RefusedRequest | undefined;
  readonly #world: World;
  readonly #ref: Ref;
  #deployment: Deployment;
  #sets: Generations;
  #isNewRevision = false;

  constructor(world: World, deployment: Deployment) {
    this.#world = world;
    this.#ref = refOf(deployment);
    this.#deployment = deployment;
    this.#sets = generationsOf(world.store, deployment);
  }

  run(): RefusedRequest | undefined {
    const deployment = this.#deployment;
    if (!isTerminating(deployment)) {
      this.#promoteCurrent();
      if (deployment.spec.paused || wasScaled(deployment, this.#sets)) this.#resize(rescale(deployment, this.#sets));
      else if (isRolling(deployment)) this.#roll();
      else this.#recreate();
      if (deployment.spec.paused || isComplete(deployment, countsOf(this.#sets))) this.#trimHistory();
    }
    updateStatus(this.#world, this.#deployment, this.#sets, this.#isNewRevision);
    return this.#refused;
  }

  #roll(): void {
    const { current } = this.#sets;
    // The first new pods usually have a node before the first old one stops, so that is a move of its own.
    if (!current) {
      this.#createCurrent();
      return;
    }
    const size = nextCurrentSize(this.#deployment, this.#sets);
    this.#resize(size === sizeOf(current) ? shrinkOld(this.#deployment, current, this.#sets.old) : [[current, size]]);
  }

  #recreate(): void {
    const { old } = this.#sets;
    const inUse = old.filter((set) => sizeOf(set) > 0);
    this.#resize(inUse.map((set) => [set, 0]));
    if (inUse.length > 0 || old.some((set) => hasPodsLeft(this.#world, set))) return;
    const current = this.#sets.current ?? this.#createCurrent();
    const { replicas } = this.#deployment.spec;
    if (current && sizeOf(current) !== replicas) this.#resize([[current, replicas]]);
  }

  get #nextRevision(): number {
    return this.#sets.old.reduce((highest, set) => Math.max(highest, revisionOf(set)), 0) + 1;
  }

  /** A template that comes back reuses its ReplicaSet, under a new revision number. */
  #promoteCurrent(): void {
    const { current } = this.#sets;
    if (!current) return;
    const { minReadySeconds } = this.#deployment.spec;
    const revision = Math.max(revisionOf(current), this.#nextRevision);
    if (revision === revisionOf(current) && (minReadySeconds ?? 0) === (current.spec.minReadySeconds ?? 0)) return;
    this.#update(current, { [REVISION_ANNOTATION]: `${revision}` }, { minReadySeconds });
  }

  #createCurrent(): ReplicaSet | undefined {
    const [world, deployment] = [this.#world, this.#deployment];
    const { collisionCount = 0 } = (deployment.status ?? {}) as { collisionCount?: number };
    const hash = templateHash(deployment.spec.template, collisionCount);
    const size = nextCurrentSize(deployment, this.#sets);
    const wanted = newReplicaSet(deployment, hash, this.#nextRevision, size);
    if (world.store.get(refOf(wanted))) {
      // The name is taken by a set with another template, as when a policy has changed it on its way in.
      const status = { ...deployment.status, collisionCount: collisionCount + 1 };
      this.#deployment = world.write({ ...deployment, status }, this.#ref);
      world.wake(DEPLOYMENT_CONTROLLER, this.#ref);
      return undefined;
    }
    const answer = createObject(world, wanted, DEPLOYMENT_CONTROLLER);
    if (!answer.admitted) {
      const message = `Failed to create new replica set "${wanted.metadata.name}": ${answer.message}`;
      world.report({ type: "Warning", reason: "ReplicaSetCreateError", object: this.#ref, message, detail: answer });
      this.#refused = { what: "Its new ReplicaSet", refusal: answer };
      return undefined;
    }
    if (size > 0) world.report(this.#scalingEvent(wanted, 0, size));
    this.#sets = generationsFrom(answer.object, this.#sets.old);
    this.#isNewRevision = true;
    return answer.object;
  }

  #resize(resizes: readonly Resize[]): void {
    for (const [given, replicas] of resizes) {
      if (this.#refused) return;
      const set = this.#world.store.get<ReplicaSet>(refOf(given))!;
      const annotations = sizeAnnotations(this.#deployment);
      if (replicas === sizeOf(set) && hasLabels(annotations, set.metadata.annotations)) continue;
      const isUpdated = this.#update(set, annotations, { replicas });
      if (isUpdated && replicas !== sizeOf(set)) this.#world.report(this.#scalingEvent(set, sizeOf(set), replicas));
    }
  }

  #scalingEvent({ metadata: { name } }: ReplicaSet, from: number, to: number) {
    const message = `Scaled ${to > from ? "up" : "down"} replica set ${name} from ${from} to ${to}`;
    return { type: "Normal", reason: "ScalingReplicaSet", object: this.#ref, message } as const;
  }

  #update(set: ReplicaSet, annotations: Labels, spec: Partial<ReplicaSet["spec"]>): boolean {
    const metadata = hasLabels(annotations, set.metadata.annotations)
      ? set.metadata
      : { ...set.metadata, annotations: { ...set.metadata.annotations, ...annotations } };
    const wanted = revised(set, metadata, { ...set.spec, ...spec }, set.status);
    const answer = updateObject(this.#world, wanted, DEPLOYMENT_CONTROLLER);
    if (!answer.admitted) {
      this.#refused = { what: `Its change to ReplicaSet ${set.metadata.name}`, refusal: answer };
      return false;
    }
    const { current, old } = this.#sets;
    const fresh = (other: ReplicaSet) => (other.metadata.name === set.metadata.name ? answer.object : other);
    this.#sets = generationsFrom(current && fresh(current), old.map(fresh));
    return true;
  }

  #trimHistory(): void {
    const { old } = this.#sets;
    const excess = old.length - (this.#deployment.spec.revisionHistoryLimit ?? DEFAULT_HISTORY_LIMIT);
    if (excess <= 0) return;
    for (const set of old.toSorted((a, b) => revisionOf(a) - revisionOf(b)).slice(0, excess)) {
      if (sizeOf(set) === 0 && !set.status?.replicas) deleteFromHistory(this.#world, refOf(set), DEPLOYMENT_CONTROLLER);
    }
  }
}
