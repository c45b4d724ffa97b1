import { holdsPort, hostPortsOf } from "../../api/pod/host-ports.ts";
import { refOf } from "../../api/ref.ts";
import type { ContainerPort } from "../../api/shapes/pod.ts";
import { obstacle, resolvable } from "../framework/filter.ts";
import type { Plugin } from "../framework/plugin.ts";
import { podsOnOpenNodes } from "../framework/read-keys.ts";

const NAME = "NodePorts";
const TAKEN = resolvable(NAME, "node(s) didn't have free ports for the requested pod ports");

export const nodePorts: Plugin = {
  name: NAME,
  needs: "a node where its host ports are free",
  preFilter({ pod, cache }) {
    const wanted = hostPortsOf(pod);
    if (wanted.length === 0) return undefined;
    const holderOf = (port: ContainerPort, slot: number) =>
      cache.podsOnNode[slot]!.find(({ pod }) => holdsPort(pod, port));
    return {
      check: (slot) => (wanted.some((port) => holderOf(port, slot)) ? TAKEN : undefined),
      explain: (slot) =>
        wanted.flatMap((port) => {
          const holder = holderOf(port, slot);
          if (!holder) return [];
          const detail = `host port ${port.hostPort}/${port.protocol ?? "TCP"} is held by ${refOf(holder.pod)}`;
          return [obstacle(TAKEN, detail, ["spec", "containers"])];
        }),
    };
  },
  reads: (scope) => (scope.filter ? podsOnOpenNodes(scope) : []),
  queueingHints: {
    podLeft: (pod, other) => hostPortsOf(pod).some((port) => holdsPort(other, port)),
    nodeChanged: (_pod, before) => !before,
  },
};
