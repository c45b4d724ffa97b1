// An apply that has hooks goes in stages, as `helm upgrade --install` does without `--wait`.

import { conditionOf, hasCondition, isReady } from "../../api/conditions.ts";
import { hookOf, isStagedHook, runsAsHook } from "../../api/hooks.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Job } from "../../api/shapes/workloads.ts";
import { HOOK_TIMEOUT_ANNOTATION } from "../../api/well-known.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { objectsNeededBy } from "../../controllers/kubelet/missing-objects.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { Notice } from "../../engine/notices.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration, MINUTE_MS, parseDuration } from "../../support/duration.ts";
import { compareText } from "../../support/json.ts";
import { applyObjects } from "./apply.ts";
import { recordRefusal, STOPPED_RELEASE, wasRefused } from "./user-request.ts";

const NAME = "release";
const HELM_TIMEOUT_MS = 5 * MINUTE_MS;

/** One hook, or the objects that are none. */
type Stage = readonly KubeObject[];

interface Wait {
  hook: KubeObject;
  startedAtMs: number;
  stagesLeft: readonly Stage[];
}

/** By the hook that a release waits for. */
const waits = new Table<Wait>("awaited-hooks");

/** Helm has these before it runs a hook, from `--create-namespace` and from a chart's `crds` folder. */
const comesFirst = ({ kind }: KubeObject) => kind === "Namespace" || kind === "CustomResourceDefinition";

function stagesOf(manifests: readonly KubeObject[]): Stage[] {
  const plain = manifests.filter((object) => !isStagedHook(object));
  const hooks = (phase: "isPre" | "isPost") =>
    manifests
      .filter((object) => hookOf(object)?.[phase])
      .sort(
        (a, b) =>
          hookOf(a)!.weight - hookOf(b)!.weight ||
          compareText(a.metadata.name, b.metadata.name) ||
          Number(runsAsHook(a)) - Number(runsAsHook(b)),
      )
      .map((hook) => [hook]);
  return [plain.filter(comesFirst), ...hooks("isPre"), plain.filter((one) => !comesFirst(one)), ...hooks("isPost")];
}

/** Argo CD waits for as long as it takes. */
function timeoutMsOf(hook: KubeObject): number | undefined {
  const stated = hook.metadata.annotations?.[HOOK_TIMEOUT_ANNOTATION];
  if (stated !== undefined) return parseDuration(stated);
  return hookOf(hook)!.tool === "Helm" ? HELM_TIMEOUT_MS : undefined;
}

function leaveUnapplied(world: World, stages: readonly Stage[], culprit: Ref): void {
  for (const object of stages.flat()) {
    if (isStagedHook(object) || !(isWorkload(object) || isPod(object))) continue;
    const message = `It is not applied, since the release stopped at ${culprit}.`;
    recordRefusal(world, refOf(object), { rule: STOPPED_RELEASE, kind: "ReleaseStopped", message });
  }
}

/** The input may lack what an earlier release made, but then a pod that uses it shows that it is there. */
function doubtEarlyHook(world: World, hook: KubeObject, laterStages: readonly Stage[]): void {
  const { store } = world;
  const later = new Set(laterStages.flat().map(refOf));
  const inUse = () => store.listIn<Pod>("Pod", hook.metadata.namespace).filter(isReady).flatMap(objectsNeededBy);
  const lacking = objectsNeededBy(hook).find((ref) => later.has(ref) && !store.get(ref) && !inUse().includes(ref));
  if (!lacking) return;
  giveNotice(world, {
    kind: "unmodelled",
    id: `hook/${refOf(hook)}`,
    object: refOf(hook),
    message: `The hook ${refOf(hook)} needs ${lacking}, which the release creates only after it. Unless the cluster has that already, the hook cannot start.`,
    impact: { effect: "delay" },
  });
}

function awaitHook(world: World, hook: KubeObject, stages: readonly Stage[]): void {
  const ref = refOf(hook);
  // An earlier release that waited for a hook of this name goes on first.
  const stagesLeft = [...(waits.get(world, ref)?.stagesLeft ?? []), ...stages];
  waits.set(world, ref, { hook, startedAtMs: world.nowMs, stagesLeft });
  world.wake(NAME, ref);
}

function proceed(world: World, stages: readonly Stage[]): void {
  for (const [index, stage] of stages.entries()) {
    const hook = stage.find(runsAsHook);
    if (hook) doubtEarlyHook(world, hook, stages.slice(index + 1));
    applyObjects(world, stage);
    const refused = stage.map(refOf).find((ref) => wasRefused(world, ref));
    if (refused) leaveUnapplied(world, stages.slice(index + 1), refused);
    else if (hook) awaitHook(world, hook, stages.slice(index + 1));
    if (refused || hook) return;
  }
}

export function applyRelease(world: World, manifests: readonly KubeObject[]): void {
  if (manifests.some(isStagedHook)) proceed(world, stagesOf(manifests));
  else applyObjects(world, manifests);
}

/** Undefined while it runs. */
function outcomeOf(live: KubeObject | undefined): { failure?: string } | undefined {
  if (!live) return { failure: "was deleted before it finished" };
  if (isPod(live)) {
    if (live.status.phase === "Failed") return { failure: "failed" };
    return live.status.phase === "Succeeded" ? {} : undefined;
  }
  const job = live as Job;
  if (hasCondition(job, "Failed")) return { failure: `failed (${conditionOf(job, "Failed")!.reason})` };
  return hasCondition(job, "Complete") ? {} : undefined;
}

function endWait(world: World, { hook, stagesLeft }: Wait, failure: string | undefined): void {
  const ref = refOf(hook);
  waits.delete(world, ref);
  world.cancelTimer(NAME, ref);
  if (failure) {
    const message = `This ${hookOf(hook)!.tool} hook ${failure}, which stops the release.`;
    recordRefusal(world, ref, { rule: STOPPED_RELEASE, kind: "ReleaseStopped", message });
    leaveUnapplied(world, stagesLeft, ref);
  } else proceed(world, stagesLeft);
}

function step(ref: Ref, world: World): void {
  const wait = waits.get(world, ref);
  if (!wait) return;
  const outcome = outcomeOf(world.store.get(ref));
  const timeoutMs = timeoutMsOf(wait.hook);
  if (outcome) endWait(world, wait, outcome.failure);
  else if (timeoutMs === undefined) return;
  else if (world.nowMs < wait.startedAtMs + timeoutMs) world.wakeAt(NAME, ref, wait.startedAtMs + timeoutMs);
  else endWait(world, wait, `did not finish within its timeout of ${formatDuration(timeoutMs)}`);
}

function onHookChange({ ref, object, after }: Change<KubeObject>, world: World): void {
  if (runsAsHook(object) && outcomeOf(after) && waits.get(world, ref)) world.wake(NAME, ref);
}

/** Immediate, so that it sees a Job finish before the Job's time to live can remove it. */
export const releaseComponent: Component = {
  name: NAME,
  immediate: true,
  watches: { Job: onHookChange, Pod: onHookChange },
  step,
};

/** A run that ends here has not seen what the rest of the release does. */
export const noticesOnUnfinishedReleases = (world: World): Notice[] =>
  waits.rows(world).map(([ref, { startedAtMs }]) => ({
    kind: "unmodelled",
    id: "input/unfinished-release",
    object: ref,
    message: `The run ends while a release waits for its hook ${ref}, so what comes after that is not played.`,
    impact: { effect: "delay", sinceAtMs: startedAtMs },
  }));
