// At most one scale-up a scan: which groups could help, how many nodes each would take, and ordering them.

import type { Pod } from "../../api/shapes/pod.ts";
import { groupBy, sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { backOff } from "./backoff.ts";
import { areSimilar, type Increase, shareOut } from "./balancing.ts";
import { awaitScaleUp, type Census } from "./census.ts";
import { orderMachines, stockOutOf } from "./cloud.ts";
import { startCooldown } from "./cooldown.ts";
import { estimate } from "./estimator.ts";
import { bestOption } from "./expanders.ts";
import { roomForNodes } from "./limits.ts";
import { type AlikePods, groupAlike } from "./pending.ts";
import type { Prospect } from "./prospects.ts";
import { reportNoTrigger, reportTrigger } from "./reports.ts";
import { type Scan, statusRefOf } from "./scan.ts";

interface Offer extends Prospect {
  /** For each set of pods that the group will not help, upstream's reasons. */
  refusals: Map<AlikePods, readonly string[]>;
  takes: AlikePods[];
}

function offerOf({ snapshot }: Scan, prospect: Prospect, sets: readonly AlikePods[]): Offer {
  const [hindrance] = prospect.hindrances;
  const refusals = new Map<AlikePods, readonly string[]>();
  if (hindrance) for (const alike of sets) refusals.set(alike, [hindrance.reason]);
  else {
    snapshot.supposing(() => {
      const nodeName = snapshot.addCopyOf(prospect.template);
      for (const alike of sets) {
        const rejection = snapshot.rejectionOf(alike[0]!, nodeName);
        if (rejection) refusals.set(alike, rejection.reasons);
      }
    });
  }
  return { ...prospect, refusals, takes: sets.filter((alike) => !refusals.has(alike)) };
}

/** The offer's own group first. */
function sharersOf({ flags }: Scan, offer: Offer, offers: readonly Offer[]) {
  const canShare = (other: Offer) =>
    other !== offer &&
    offer.takes.every((alike) => !other.refusals.has(alike)) &&
    areSimilar(offer.template, other.template, flags);
  return [offer, ...(flags["balance-similar-node-groups"] ? offers.filter(canShare) : [])].map(({ own }) => own);
}

/** It counts groups, not nodes. */
function reasonsText(offers: readonly Offer[], alike: AlikePods): string {
  const reasons = offers.flatMap(({ refusals }) => refusals.get(alike)!).sort(compareText);
  return [...groupBy(reasons, String)].map(([reason, { length }]) => `${length} ${reason}`).join(", ");
}

export function scaleUp(scan: Scan, census: Census, prospects: readonly Prospect[], pods: readonly Pod[]): void {
  const { flags, world } = scan;
  const sets = groupAlike(pods);
  const offers = prospects.map((prospect) => offerOf(scan, prospect, sets));
  const mostAtOnce = Math.min(roomForNodes(flags, census), flags["max-nodes-per-scaleup"] || Number.POSITIVE_INFINITY);
  const options = offers
    .filter(({ takes }) => takes.length > 0)
    .map((offer) => {
      const sharers = sharersOf(scan, offer, offers);
      const room = sumOf(sharers, ({ group, target }) => group.max - target);
      const needs = estimate(scan, offer.takes, offer.template, Math.min(room, mostAtOnce));
      return { ...offer, ...needs, group: offer.own.group, sharers };
    })
    .filter(({ nodeCount }) => nodeCount > 0);

  if (options.length > 0) {
    const best = bestOption(scan, options);
    const nodeCount = Math.min(best.nodeCount, best.affordable, roomForNodes(flags, census));
    grow(scan, shareOut(best.sharers, nodeCount), best.pods);
    return;
  }
  for (const alike of sets) {
    if (offers.every(({ refusals }) => refusals.has(alike))) reportNoTrigger(world, alike, reasonsText(offers, alike));
  }
}

/** For `enforce-node-group-min-size`. */
export function growToMinimum(scan: Scan, prospects: readonly Prospect[]): void {
  const most = scan.flags["max-nodes-total"] || Number.POSITIVE_INFINITY;
  const increases = prospects
    .filter(({ hindrances }) => hindrances.length === 0)
    // Upstream holds only the group's own size against `max-nodes-total` here.
    .map(({ own, affordable }) => ({ own, count: Math.min(Math.min(own.group.min, most) - own.target, affordable) }))
    .filter(({ count }) => count > 0);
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
