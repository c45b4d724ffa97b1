// How many nodes of one template some pods need: first fit, largest pods first.

import { hostPortsOf } from "../../../api/pod/host-ports.ts";
import { amountsOf } from "../../../api/pod/resources.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { controllerRefOf, refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import type { Rejection } from "../../../scheduler/framework/filter.ts";
import { SKEWED } from "../../../scheduler/plugins/pod-topology-spread/pod-topology-spread.ts";
import { groupBy } from "../../../support/collections.ts";
import { canonicalJson } from "../../../support/json.ts";
import type { Scan } from "../scan.ts";
import type { Template } from "../snapshot.ts";
import type { AlikePods } from "./pending.ts";

export interface Estimate {
  nodeCount: number;
  /** Those that found a place. */
  pods: Pod[];
}

/** Pods that ask for nothing but room pack the same whoever owns them. */
function packingSignature([pod]: AlikePods): string {
  const { affinity, topologySpreadConstraints } = pod!.spec;
  const mindsOthers =
    affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ||
    affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ||
    topologySpreadConstraints?.some(({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule") ||
    hostPortsOf(pod!, { sidecarHostPorts: true }).length > 0;
  return mindsOthers ? (controllerRefOf(pod!) ?? refOf(pod!)) : canonicalJson(requestsOf(pod!.spec));
}

function largestFirst(scan: Scan, sets: readonly AlikePods[], { node }: Template): AlikePods[] {
  const { cpu, memory } = amountsOf(node.status.allocatable);
  const shareOf = ([pod]: AlikePods) => {
    const requests = requestsOf(pod!.spec);
    return (cpu ? (requests.cpu ?? 0) / cpu : 0) + (memory ? (requests.memory ?? 0) / memory : 0);
  };
  return [...groupBy(sets, shareOf)]
    .sort(([a], [b]) => b - a)
    .flatMap(([, tied]) => [...scan.inAnyOrder("packing order", tied, packingSignature, ([pod]) => refOf(pod!))]);
}

const isHostSkew = ({ spec }: Pod, rejection: Rejection) =>
  rejection === SKEWED && spec.topologySpreadConstraints?.some(({ topologyKey }) => topologyKey === HOSTNAME_LABEL);

export function estimate(scan: Scan, sets: readonly AlikePods[], template: Template, mostNodes: number): Estimate {
  const { snapshot } = scan;
  const added: string[] = [];
  const used = new Set<string>();
  const pods: Pod[] = [];
  let newest: string | undefined;
  let isAtLimit = false;

  const record = (pod: Pod, nodeName: string | undefined) => {
    if (nodeName === undefined) return false;
    used.add(nodeName);
    pods.push(pod);
    return true;
  };
  const placeOnAdded = (pod: Pod) => record(pod, snapshot.placeAmong(pod, added));
  const placeOnNewest = (pod: Pod, orElsewhere: boolean) => {
    if (newest === undefined) return false;
    const rejection = snapshot.rejectionOf(pod, newest);
    if (!rejection) return record(pod, snapshot.place(pod, newest));
    return orElsewhere && isHostSkew(pod, rejection) && record(pod, snapshot.placeAnywhere(pod));
  };
  const placeOnNew = (pod: Pod) => {
    // A pod that an empty node refused would fare no better on a second one.
    if (newest !== undefined && !used.has(newest)) return false;
    isAtLimit = added.length >= mostNodes;
    if (isAtLimit) return false;
    newest = snapshot.addCopyOf(template);
    added.push(newest);
    return placeOnNewest(pod, false);
  };

  snapshot.tentatively(() => {
    for (const alike of largestFirst(scan, sets, template)) {
      const firstLeft = alike.findIndex((pod) => !placeOnAdded(pod));
      if (firstLeft < 0 || isAtLimit) continue;
      for (const pod of alike.slice(firstLeft)) if (!placeOnNewest(pod, true) && !placeOnNew(pod)) break;
    }
  });
  // As upstream, an older node that took a pod for the sake of its spread counts as one to buy.
  return { nodeCount: used.size, pods };
}
