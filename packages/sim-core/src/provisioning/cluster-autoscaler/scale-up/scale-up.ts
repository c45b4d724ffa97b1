// At most one scale-up a scan: which groups could help, how many nodes each would take, and ordering them.

import type { Pod } from "../../../api/shapes/pod.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import { orderMachines, stockOutOf } from "../../cloud/cloud.ts";
import { awaitScaleUp, boundedSizeOf, type ClusterState, roomAbove } from "../cluster-state.ts";
import { reportNoTrigger, reportTrigger } from "../events.ts";
import { roomForNodes } from "../limits.ts";
import { startCooldown } from "../scale-down/cooldown.ts";
import { type Scan, statusRefOf } from "../scan.ts";
import { backOff } from "./backoff.ts";
import { areSimilar, type Increase, shareOut } from "./balancing.ts";
import { estimate } from "./estimator.ts";
import { bestOption } from "./expanders.ts";
import type { ScaleUpOption } from "./options.ts";
import { type AlikePods, groupAlike } from "./pending.ts";

interface FittedOption extends ScaleUpOption {
  /** For each set of pods that the group will not help, upstream's reasons. */
  refusals: Map<AlikePods, readonly string[]>;
  fittingPods: AlikePods[];
}

function withFit({ snapshot }: Scan, option: ScaleUpOption, sets: readonly AlikePods[]): FittedOption {
  const [skipReason] = option.skipReasons;
  const refusals = new Map<AlikePods, readonly string[]>();
  if (skipReason) for (const alike of sets) refusals.set(alike, [skipReason.reason]);
  else {
    snapshot.tentatively(() => {
      const nodeName = snapshot.addCopyOf(option.template);
      for (const alike of sets) {
        const rejection = snapshot.rejectionOf(alike[0]!, nodeName);
        if (rejection) refusals.set(alike, rejection.reasons);
      }
    });
  }
  return { ...option, refusals, fittingPods: sets.filter((alike) => !refusals.has(alike)) };
}

/** The option's own group first. The zones of a regional pool are always balanced. */
function similarGroupsOf({ flags }: Scan, one: FittedOption, fitted: readonly FittedOption[]) {
  const isBalanced = ({ own }: FittedOption) => flags["balance-similar-node-groups"] || own.sharing === one.own.sharing;
  const canShare = (other: FittedOption) =>
    other !== one &&
    isBalanced(other) &&
    one.fittingPods.every((alike) => !other.refusals.has(alike)) &&
    areSimilar(one.template, other.template, flags);
  return [one, ...fitted.filter(canShare)].map(({ own }) => own);
}

/** It counts groups, not nodes. */
function reasonsText(fitted: readonly FittedOption[], alike: AlikePods): string {
  const reasons = fitted.flatMap(({ refusals }) => refusals.get(alike)!).sort(compareText);
  return [...groupBy(reasons, String)].map(([reason, { length }]) => `${length} ${reason}`).join(", ");
}

export function scaleUp(
  scan: Scan,
  clusterState: ClusterState,
  options: readonly ScaleUpOption[],
  pods: readonly Pod[],
): void {
  const { flags, world } = scan;
  const sets = groupAlike(pods);
  const fitted = options.map((option) => withFit(scan, option, sets));
  const mostAtOnce = Math.min(
    roomForNodes(flags, clusterState),
    flags["max-nodes-per-scaleup"] || Number.POSITIVE_INFINITY,
  );
  const estimates = fitted
    .filter(({ fittingPods }) => fittingPods.length > 0)
    .map((one) => {
      const similarGroups = similarGroupsOf(scan, one, fitted);
      const room = sumOf(new Set(similarGroups.map(({ sharing }) => sharing[0]!)), roomAbove);
      const needs = estimate(scan, one.fittingPods, one.template, Math.min(room, mostAtOnce));
      return { ...one, ...needs, group: one.own.group, similarGroups };
    })
    .filter(({ nodeCount }) => nodeCount > 0);

  if (estimates.length > 0) {
    const best = bestOption(scan, estimates);
    const nodeCount = Math.min(best.nodeCount, best.affordable, roomForNodes(flags, clusterState));
    grow(scan, shareOut(best.similarGroups, nodeCount), best.pods);
    return;
  }
  for (const alike of sets) {
    if (fitted.every(({ refusals }) => refusals.has(alike))) reportNoTrigger(world, alike, reasonsText(fitted, alike));
  }
}

/** For `enforce-node-group-min-size`. */
export function growToMinimum(scan: Scan, options: readonly ScaleUpOption[]): void {
  const most = scan.flags["max-nodes-total"] || Number.POSITIVE_INFINITY;
  const able = options.filter(({ skipReasons }) => skipReasons.length === 0);
  const increases = [...groupBy(able, ({ own }) => own.sharing).values()].flatMap((zones) => {
    const { own, affordable } = zones[0]!;
    // Upstream holds only the group's own size against `max-nodes-total` here.
    const missing = Math.min(Math.min(own.group.min, most) - boundedSizeOf(own), affordable);
    return shareOut(
      zones.map((zone) => zone.own),
      missing,
    );
  });
  if (increases.length > 0) grow(scan, increases, []);
}

/** Groups are asked in turn, and the first refusal ends the scale-up: no pod is then told that it triggered one. */
function grow(scan: Scan, increases: readonly Increase[], pods: readonly Pod[]): void {
  const { world, flags } = scan;
  const isRefused = ({ own }: Increase) => stockOutOf(world, own.group) === "error";
  const succeeds = !increases.some(isRefused);
  if (succeeds) {
    const names = increases.map(({ own }) => own.group.name);
    const text = increases
      .map(({ own: { group, target }, count }) => `{${group.name} ${target}->${target + count} (max: ${group.max})}`)
      .join(" ");
    [world.cause] = pods.map((pod) => reportTrigger(world, pod, text, names));
  }
  scan.scanAgain();
  for (const increase of increases) {
    const { own, count } = increase;
    const { name, max } = own.group;
    const sizes = `${own.target + count} instead of ${own.target} (max: ${max})`;
    const event = { type: "Normal", reason: "ScaledUpGroup", object: statusRefOf(flags) } as const;
    const asked = world.report({ ...event, message: `Scale-up: setting group ${name} size to ${sizes}` });
    if (isRefused(increase)) {
      const message = `Scale-up failed for group ${name}: the provider is out of machines`;
      world.report({ ...event, type: "Warning", reason: "FailedToScaleUpGroup", message, cause: asked });
      backOff(scan, own.group);
      break;
    }
    const granted = world.report({ ...event, message: `Scale-up: group ${name} size set to ${sizes}` });
    orderMachines(world, own.group, count, world.cause ?? granted);
    awaitScaleUp(scan, own.group, count);
    own.target += count;
    if (succeeds || flags["scale-down-delay-type-local"]) {
      startCooldown(world, flags, "scale-down-delay-after-add", own.group);
    }
  }
  world.cause = undefined;
}
