// The DaemonSet pods for which Karpenter keeps room.

import { refOf } from "../../../api/ref.ts";
import type { Taint } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { DaemonSet } from "../../../api/shapes/workloads.ts";
import { isTolerated } from "../../../api/taints.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { nodeAlternativesOf } from "./preferences.ts";
import type { Requirements } from "./requirements.ts";

const createdAt = ({ metadata }: Pod) => metadata.creationTimestamp ?? "";

/** One for each DaemonSet. Its newest pod shows what admission makes of the template. */
export function daemonPodsIn(store: StoreReader): Pod[] {
  return store.list<DaemonSet>("DaemonSet").map((set) => {
    const { spec } = set.spec.template;
    const pods = store.childrenOf<Pod>(refOf(set), "Pod");
    if (pods.length === 0) return { apiVersion: "v1", kind: "Pod", metadata: set.metadata, spec, status: {} };
    const newest = pods.reduce((a, b) => (createdAt(b) >= createdAt(a) ? b : a));
    return { ...newest, spec: { ...newest.spec, affinity: spec.affinity } };
  });
}

export const daemonPodsFor = (
  daemons: readonly Pod[],
  taints: readonly Taint[],
  node: Requirements,
  isOpen?: (key: string) => boolean,
): Pod[] =>
  daemons.filter(
    ({ spec }) =>
      taints.every((taint) => taint.effect === "PreferNoSchedule" || isTolerated(taint, spec.tolerations)) &&
      nodeAlternativesOf(spec).some((wanted) => !node.unmet(wanted, isOpen)),
  );
