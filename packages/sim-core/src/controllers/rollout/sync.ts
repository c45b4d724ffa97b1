// One reconcile of a Rollout. It makes one move, and its own writes wake it for the next.

import { withMetadata, withSpec, withStatus } from "../../api/edits.ts";
import { mergePatch } from "../../api/patches/merge-patch.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { serviceAccountUser } from "../../engine/admission-request.ts";
import { createObject, updateObject } from "../../engine/api.ts";
import { isRemoved } from "../../engine/removals.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { availableIn, generationsFrom, sizeOf, totalSize } from "../deployment/replica-sets.ts";
import { countsOf } from "../deployment/status.ts";
import { NEVER, wakeAtOrNever } from "../owned/availability.ts";
import { deleteFromHistory, writeStatus } from "../owned/pod-control.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { hashOf, newReplicaSet, revisionOf, roleMetadata, type Sets, setsOf, strategyOf } from "./replica-sets.ts";
import { boundsOf, nextSizes, type Sizes, sharesReplicas, shrunkOthers, stepsOf, targetAt } from "./sizing.ts";
import { doubtTraffic, noticeOnStep, pauseMsOf } from "./steps.ts";
import { sourceOf } from "./workload-ref.ts";

export const ROLLOUT_CONTROLLER = "rollouts-controller";
export const ROLLOUT_USER = serviceAccountUser("argo-rollouts", "argo-rollouts");

const DEADLINE_ANNOTATION = "scale-down-deadline";
const DEFAULT_DELAY_SECONDS = 30;
const DEFAULT_HISTORY_LIMIT = 10;

/** What the Rollout names and cannot do without. A Service that the input merely leaves out is taken to be there. */
export function missingFor(world: World, rollout: Rollout): Ref | undefined {
  const { canary, blueGreen } = rollout.spec.strategy;
  const source = sourceOf(rollout);
  if (source && !world.store.get(source)) return source;
  return [canary?.canaryService, canary?.stableService, blueGreen?.activeService, blueGreen?.previewService]
    .flatMap((name) => (name ? makeRef("Service", rollout.metadata.namespace, name) : []))
    .find((service) => isRemoved(world, service));
}

export class RolloutSync {
  #refused: RefusedRequest | undefined;
  #dueAtMs = NEVER;
  #rollout: Rollout;
  readonly #world: World;
  readonly #ref: Ref;

  constructor(world: World, rollout: Rollout) {
    this.#world = world;
    this.#ref = refOf(rollout);
    this.#rollout = rollout;
  }

  get #sets(): Sets {
    return setsOf(this.#world.store, this.#rollout);
  }

  run(): RefusedRequest | undefined {
    if (!isTerminating(this.#rollout) && !missingFor(this.#world, this.#rollout)) this.#move();
    doubtTraffic(this.#world, this.#rollout, this.#sets);
    const { current, all } = this.#sets;
    const old = all.filter((set) => set !== current);
    const { unavailableReplicas: _, ...counts } = countsOf(generationsFrom(current, old));
    writeStatus(this.#world, this.#rollout, counts);
    wakeAtOrNever(this.#world, ROLLOUT_CONTROLLER, this.#ref, this.#dueAtMs);
    return this.#refused;
  }

  #move(): void {
    const { paused, replicas } = this.#rollout.spec;
    if (!this.#sets.current && !paused) this.#createCurrent();
    const { current, stable } = this.#sets;
    if (!current) {
      if (stable && paused) this.#resize(stable, replicas);
      return;
    }
    if (hashOf(current) !== this.#rollout.status?.currentPodHash) this.#begin(current, stable);
    const { currentStepIndex = 0, promoteFull } = this.#rollout.status ?? {};
    const stepIndex = promoteFull ? stepsOf(this.#rollout).length : currentStepIndex;
    const target = stable ? targetAt(this.#rollout, stepIndex) : { current: replicas, stable: 0 };
    const next = nextSizes(this.#rollout, this.#sets, target);
    if (stable) this.#resize(stable, next.stable);
    this.#resize(current, next.current);
    this.#retireOthers();
    if (!stable) this.#finish(current);
    else if (!paused && !this.#rollout.status?.abort && this.#hasReached(target)) this.#endStep(stepIndex);
  }

  #setStatus(fields: Rollout["status"] & {}): void {
    this.#rollout = this.#world.write(withStatus(this.#rollout, fields));
    this.#world.wake(ROLLOUT_CONTROLLER, this.#ref);
  }

  #createCurrent(): void {
    const { stable, all } = this.#sets;
    const wanted = newReplicaSet(this.#rollout, stable, Math.max(0, ...all.map(revisionOf)) + 1);
    const answer = createObject(this.#world, wanted, ROLLOUT_USER);
    if (!answer.admitted) this.#refused = { what: "Its new ReplicaSet", refusal: answer };
  }

  /** The first revision is promoted at once. */
  #begin(current: ReplicaSet, stable: ReplicaSet | undefined): void {
    const fresh = { currentStepIndex: 0, pauseConditions: undefined, abort: undefined, promoteFull: undefined };
    this.#setStatus({ ...fresh, currentPodHash: hashOf(current), stableRS: hashOf(stable ?? current) });
  }

  #hasReached(target: Sizes): boolean {
    const { current, stable, others } = this.#sets;
    const { replicas, strategy } = this.#rollout.spec;
    const mayLack =
      strategy.blueGreen && target.current === replicas ? replicas - boundsOf(this.#rollout).fewestAvailable : 0;
    if (sizeOf(current!) !== target.current || availableIn(current!) < target.current - mayLack) return false;
    return !sharesReplicas(this.#rollout) || (sizeOf(stable!) === target.stable && totalSize(others) === 0);
  }

  #endStep(index: number): void {
    const step = stepsOf(this.#rollout)[index];
    if (step?.pause && !this.#isPauseOver(pauseMsOf(step.pause))) return;
    noticeOnStep(this.#world, this.#rollout, step);
    if (!step) this.#promote(this.#sets.current!);
    else this.#setStatus({ currentStepIndex: index + 1, ...(step.pause && { pauseConditions: undefined }) });
  }

  /** One that a dump shows waiting for a person goes on waiting. */
  #isPauseOver(spanMs: number | undefined): boolean {
    const [began] = this.#rollout.status?.pauseConditions ?? [];
    if (!spanMs) return spanMs === 0 || !began;
    if (!began) this.#setStatus({ pauseConditions: [{ startTime: this.#world.timestamp }] });
    return began !== undefined && this.#hasCome(this.#world.wiring.calendar.instantOf(began.startTime) + spanMs);
  }

  #hasCome(atMs: number): boolean {
    if (atMs > this.#world.nowMs) this.#dueAtMs = Math.min(this.#dueAtMs, atMs);
    return atMs <= this.#world.nowMs;
  }

  #promote(current: ReplicaSet): void {
    const [world, rollout] = [this.#world, this.#rollout];
    const dropped = Object.keys(roleMetadata(rollout, "new").labels ?? {}).map((key) => [key, null]);
    const labels = { ...Object.fromEntries(dropped), ...roleMetadata(rollout, "promoted").labels };
    if (Object.keys(labels).length > 0) {
      world.write(mergePatch(current, { spec: { template: { metadata: { labels } } } }));
      for (const pod of world.store.podsOf(refOf(current))) world.write(mergePatch(pod, { metadata: { labels } }));
    }
    const message = `Promoted replica set ${current.metadata.name}`;
    world.report({ type: "Normal", reason: "RolloutCompleted", object: this.#ref, message });
    this.#setStatus({ stableRS: hashOf(current), promoteFull: undefined });
  }

  /** Where traffic is switched, the old pods stay for a while, so that a switch back is quick. */
  #retireOthers(): void {
    const [rollout, sets] = [this.#rollout, this.#sets];
    if (sharesReplicas(rollout)) {
      for (const [set, size] of shrunkOthers(rollout, sets)) this.#resize(set, size);
      return;
    }
    const { canary } = rollout.spec.strategy;
    const lingers = !canary || (!sets.stable && !canary.dynamicStableScale);
    const delayMs = lingers ? (strategyOf(rollout).scaleDownDelaySeconds ?? DEFAULT_DELAY_SECONDS) * SECOND_MS : 0;
    const { calendar } = this.#world.wiring;
    for (const set of sets.others.filter(sizeOf)) {
      const deadline = set.metadata.annotations?.[DEADLINE_ANNOTATION];
      if (deadline ? this.#hasCome(calendar.instantOf(deadline)) : delayMs === 0) this.#resize(set, 0);
      else if (!deadline) {
        const annotations = {
          ...set.metadata.annotations,
          [DEADLINE_ANNOTATION]: calendar.timestampOf(this.#world.nowMs + delayMs),
        };
        this.#update(withMetadata(set, { annotations }));
      }
    }
  }

  #finish(current: ReplicaSet): void {
    const { replicas, workloadRef, revisionHistoryLimit = DEFAULT_HISTORY_LIMIT } = this.#rollout.spec;
    const unused = this.#sets.others.filter((set) => sizeOf(set) === 0 && !set.status?.replicas);
    for (const set of unused.slice(0, Math.max(0, unused.length - revisionHistoryLimit)))
      deleteFromHistory(this.#world, refOf(set), ROLLOUT_USER);

    // The first revision takes over from the Deployment's own pods.
    const { scaleDown = "never" } = workloadRef ?? {};
    if (scaleDown === "never" || revisionOf(current) > 1) return;
    const source = this.#world.store.get<Deployment>(sourceOf(this.#rollout)!)!;
    const lacking = Math.max(0, replicas - availableIn(current));
    if (source.spec.replicas > lacking && (lacking === 0 || scaleDown === "progressively"))
      this.#update(withSpec(source, { replicas: lacking }));
  }

  #resize(set: ReplicaSet, replicas: number): void {
    if (replicas === sizeOf(set)) return;
    const resized = mergePatch(set, { metadata: { annotations: { [DEADLINE_ANNOTATION]: null } }, spec: { replicas } });
    if (!this.#update(resized)) return;
    const message = `Scaled ${replicas > sizeOf(set) ? "up" : "down"} replica set ${set.metadata.name} from ${sizeOf(set)} to ${replicas}`;
    this.#world.report({ type: "Normal", reason: "ScalingReplicaSet", object: this.#ref, message });
  }

  #update(object: KubeObject): boolean {
    const answer = updateObject(this.#world, object, ROLLOUT_USER);
    if (!answer.admitted) this.#refused ??= { what: `Its change to ${refOf(object)}`, refusal: answer };
    return answer.admitted;
  }
}
