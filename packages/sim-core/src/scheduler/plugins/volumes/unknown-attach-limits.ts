// A node's CSINode says how many disks it can attach. One that the run adds has none, and the input may have none at all.

import { holdsNode } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { CSINode } from "../../../api/shapes/storage.ts";
import { driverTraits } from "../../../api/storage/drivers.ts";
import { giveNotice } from "../../../engine/notices.ts";
import type { World } from "../../../engine/world.ts";
import { countOf } from "../../../support/collections.ts";
import { disksOf } from "./disks.ts";

/** About what is left for EBS disks on most AWS machines. */
const USUAL_LIMIT = 25;

export function likelyLimit({ store }: World, driver: string): number {
  const drivers = store.list<CSINode>("CSINode").flatMap(({ spec }) => spec.drivers ?? []);
  const known = drivers.filter(({ name }) => name === driver);
  if (known.length === 0 && driverTraits(driver)?.reach === "zone") return USUAL_LIMIT;
  return Math.min(...known.map(({ allocatable }) => allocatable?.count ?? Number.POSITIVE_INFINITY));
}

/** For a pod that is about to be bound. */
export function noticeUnknownAttachLimit(world: World, pod: Pod, nodeName: string): void {
  const { store } = world;
  const wanted = disksOf(pod, store);
  if (wanted.length === 0 || store.find("CSINode", undefined, nodeName)) return;
  const attached = store.podsOn(nodeName).flatMap((other) => (holdsNode(other) ? disksOf(other, store) : []));
  const disks = new Map([...attached, ...wanted].map(({ id, driver }) => [id, driver]));
  for (const driver of new Set(wanted.map((disk) => disk.driver))) {
    const [count, limit] = [countOf(disks.values(), (other) => other === driver), likelyLimit(world, driver)];
    if (count <= limit) continue;
    giveNotice(world, {
      kind: "unmodelled",
      id: `attach-limit/${driver}`,
      message: `Node ${nodeName} has no CSINode to give its attach limit, and gets ${count} volumes of ${driver}, where other nodes take ${limit}. Pods beyond the real limit would wait.`,
      object: refOf(pod),
      impact: { effect: "delay", workload: refOf(pod) },
    });
  }
}
