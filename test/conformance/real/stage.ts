// A control plane on which scenarios are played one after another, in real time but with idle time left out.
import { setTimeout as sleep } from "node:timers/promises";
import { isTerminating } from "@simsched/core/api/pod/state";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { isPod, isWorkload } from "@simsched/core/api/workload";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { objectsAppliedBy } from "@simsched/core/scenario/timeline/actions";
import { MINUTE_MS } from "@simsched/core/support/duration";
import { ignoreMissing, objectPath } from "../api-client.ts";
import { type ControlPlane, startControlPlane } from "../control-plane.ts";
import { type Ending, endingOf } from "../ending.ts";
import { Chores } from "./chores.ts";
import { finalStateOf, podsByWorkload } from "./counts.ts";
import { tendVolumes } from "./csi-driver.ts";
import { tendPods } from "./kubelet.ts";
import { Mirror } from "./mirror.ts";
import { hasUnfinishedWork, isSchedulerIdle, longestTimerMs } from "./rest.ts";
import { DRAIN_RETRY_MS, User } from "./user.ts";

const CONTROLLERS = [
  ...["deployment", "replicaset", "statefulset", "daemonset", "job", "garbagecollector", "podgc"],
  ...["disruption", "resourcequota", "nodelifecycle", "taint-eviction-controller"],
  ...["persistentvolume-binder", "attachdetach", "ephemeral-volume", "resource-claim-controller"],
];
/** No node sends heartbeats, and none must be taken for dead. */
const CONTROLLER_FLAGS = ["--node-monitor-grace-period=240h", "--pvclaimbinder-sync-period=1s"];
/** Owners come before what they own, which is the order to delete them in. */
const WATCHED_KINDS = [
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "ControllerRevision", "Pod"],
  ...["PodDisruptionBudget", "ResourceQuota", "PersistentVolumeClaim", "PersistentVolume", "VolumeAttachment"],
  ...["StorageClass", "CSIDriver", "CSINode", "Node", "ResourceClaim"],
];
const SILENCE_MS = 1000;
const TICK_MS = 50;
const LONGEST_WAIT_MS = 5 * MINUTE_MS;

export class Stage {
  readonly #plane: ControlPlane;
  readonly #mirror: Mirror;
  readonly #user: User;
  #chores = new Chores();
  #silenceMs = SILENCE_MS;

  static async start(schedulerConfig: object): Promise<Stage> {
    const plane = await startControlPlane({
      controllers: CONTROLLERS,
      controllerFlags: CONTROLLER_FLAGS,
      schedulerConfig,
    });
    const { groups } = await plane.api<{ groups: { name: string }[] }>("GET", "/apis");
    return new Stage(plane, groups.some(({ name }) => name === "resource.k8s.io") ? [] : ["ResourceClaim"]);
  }

  constructor(plane: ControlPlane, unserved: readonly string[]) {
    this.#plane = plane;
    this.#mirror = new Mirror(plane, WATCHED_KINDS, unserved);
    this.#user = new User(plane);
  }

  /** `patience` multiplies the silence that counts as rest. After an error the stage is fit only to be stopped. */
  async play(scenario: Scenario, patience: number): Promise<Ending> {
    const { existing, created, timeline, settings, untilMs = Number.POSITIVE_INFINITY } = scenario;
    const [{ api }, mirror, objects] = [this.#plane, this.#mirror, [...existing, ...created]];
    this.#silenceMs = SILENCE_MS * patience;
    this.#chores = new Chores();
    mirror.onChange = () => {
      tendPods(api, mirror, this.#chores, settings);
      tendVolumes(api, mirror, this.#chores);
    };

    const isNamespace = ({ kind }: KubeObject) => kind === "Namespace";
    const startsPods = (object: KubeObject) => isWorkload(object) || (isPod(object) && created.includes(object));
    const scenery = objects.filter((object) => !isNamespace(object) && !startsPods(object));
    for (const object of [...objects.filter(isNamespace), ...scenery.toSorted((a, b) => +isPod(a) - +isPod(b))]) {
      await this.#user.apply(object);
    }
    await this.#silence(() => this.#silenceMs / 2, Number.POSITIVE_INFINITY);
    for (const object of objects.filter(startsPods)) await this.#user.apply(object);

    await this.#restOrWait(timeline[0]?.atMs ?? untilMs);
    const originals = timeline.length > 0 ? podsByWorkload(mirror) : new Map();
    for (const [index, entry] of timeline.entries()) {
      await this.#user.perform(entry);
      await this.#restOrWait((timeline[index + 1]?.atMs ?? untilMs) - entry.atMs);
    }
    const ending = endingOf(finalStateOf(mirror, originals), scenario);
    await this.#clear([...objects, ...timeline.flatMap(objectsAppliedBy)].filter((object) => !isNamespace(object)));
    return ending;
  }

  stop(): void {
    this.#dismissStandIns();
    this.#plane.stop();
  }

  #dismissStandIns(): void {
    this.#mirror.onChange = undefined;
    this.#chores.cancelAll();
    this.#user.abandonDrains();
  }

  /** Until the cluster is at rest, or for that long if it is not. */
  async #restOrWait(limitMs: number): Promise<void> {
    const deadlineMs = Date.now() + limitMs;
    const neededMs = () =>
      this.#silenceMs + Math.max(longestTimerMs(this.#mirror), this.#user.isDraining ? DRAIN_RETRY_MS : 0);
    const podUids = () =>
      this.#mirror
        .list("Pod")
        .map(({ metadata }) => metadata.uid)
        .join();
    for (let before: string | undefined; await this.#silence(neededMs, deadlineMs); ) {
      if (podUids() === before || this.#mirror.list("ResourceQuota").length === 0) return;
      before = podUids();
      await this.#cutBackoffsShort();
    }
  }

  /** A controller that a quota refused may wait minutes to try again, but tries at once when its object changes. */
  async #cutBackoffsShort(): Promise<void> {
    const metadata = { annotations: { "conformance/woken-at": `${Date.now()}` } };
    for (const owner of ["ReplicaSet", "StatefulSet", "DaemonSet", "Job"].flatMap((kind) => this.#mirror.list(kind))) {
      await this.#plane.api("PATCH", objectPath(owner), { metadata }).catch(ignoreMissing);
    }
  }

  /** False if the deadline came first. */
  async #silence(neededMs: () => number, deadlineMs: number): Promise<boolean> {
    const [mirror, sinceMs] = [this.#mirror, Date.now()];
    const isSilent = () =>
      this.#chores.areDone() &&
      !hasUnfinishedWork(mirror) &&
      Date.now() - Math.max(sinceMs, mirror.changedAtMs) >= neededMs();
    for (; Date.now() < deadlineMs; await sleep(TICK_MS)) {
      mirror.throwIfBroken();
      // The scheduler's answer also lets this process catch up with its watches, should it have been starved.
      if (isSilent() && (await isSchedulerIdle(this.#plane)) && isSilent()) return true;
      if (Date.now() - sinceMs > LONGEST_WAIT_MS) throw new Error("the real cluster did not come to rest in 5 minutes");
    }
    return false;
  }

  async #clear(given: readonly KubeObject[]): Promise<void> {
    const [{ api }, mirror] = [this.#plane, this.#mirror];
    const remove = (object: KubeObject) =>
      api("DELETE", objectPath(object), { gracePeriodSeconds: 0, propagationPolicy: "Background" }).catch(
        ignoreMissing,
      );
    this.#dismissStandIns();
    await Promise.all(given.filter(({ kind }) => !WATCHED_KINDS.includes(kind)).map(remove));
    const isClear = () => WATCHED_KINDS.every((kind) => mirror.list(kind).length === 0);
    for (
      const sinceMs = Date.now();
      !isClear() || Date.now() - mirror.changedAtMs < SILENCE_MS / 4;
      await sleep(TICK_MS)
    ) {
      mirror.throwIfBroken();
      if (Date.now() - sinceMs > LONGEST_WAIT_MS) throw new Error("the real cluster could not be emptied");
      const isLeaving = (object: KubeObject) => isTerminating(object) && !object.metadata.deletionGracePeriodSeconds;
      for (const kind of WATCHED_KINDS)
        await Promise.all(
          mirror
            .list(kind)
            .filter((one) => !isLeaving(one))
            .map(remove),
        );
    }
  }
}
