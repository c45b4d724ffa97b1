import { hostPortsConflict, hostPortsOf, isSamePort, portsConflict } from "../../api/pod/host-ports.ts";
import { refOf } from "../../api/ref.ts";
import type { ContainerPort } from "../../api/shapes/pod.ts";
import type { PodInfo } from "../cache/scheduler-cache.ts";
import { obstacle, resolvable } from "../framework/filter.ts";
import type { Plugin } from "../framework/plugin.ts";
import { podsOnCandidateNodes } from "../framework/read-keys.ts";

const NAME = "NodePorts";
const TAKEN = resolvable(NAME, "node(s) didn't have free ports for the requested pod ports");

export const nodePorts: Plugin = {
  name: NAME,
  needs: "a node where its host ports are free",
  preFilter({ pod, cache, features }) {
    const wanted = hostPortsOf(pod, features);
    if (wanted.length === 0) return undefined;
    const portsOf = (other: PodInfo) => hostPortsOf(other.pod, features);
    /** The pods that a dry run has added (1), removed (-1) or put back (0). */
    const supposed = new Map<PodInfo, number>();
    // Upstream keeps a node's ports as a set, so removing one of two holders of the very same port frees it.
    const isFreed = (port: ContainerPort) =>
      [...supposed].some(([other, count]) => count < 0 && portsOf(other).some((held) => isSamePort(held, port)));
    const holderOf = (port: ContainerPort, slot: number) =>
      cache.podsOnNode[slot]!.find((other) =>
        portsOf(other).some((held) => portsConflict(held, port) && (supposed.has(other) || !isFreed(held))),
      );
    return {
      check: (slot) => (wanted.some((port) => holderOf(port, slot)) ? TAKEN : undefined),
      update: (other, _slot, sign) => supposed.set(other, (supposed.get(other) ?? 0) + sign),
      explain: (slot) =>
        wanted.flatMap((port) => {
          const holder = holderOf(port, slot);
          if (!holder) return [];
          const detail = `host port ${port.hostPort}/${port.protocol ?? "TCP"} is held by ${refOf(holder.pod)}`;
          return [obstacle(TAKEN, detail, ["spec", "containers"])];
        }),
    };
  },
  reads: (scope) => (scope.filter ? podsOnCandidateNodes(scope) : []),
  queueingHints: {
    podLeft: (pod, other) => hostPortsConflict(pod, other, { sidecarHostPorts: true }),
    nodeChanged: (_pod, before) => !before,
  },
};
