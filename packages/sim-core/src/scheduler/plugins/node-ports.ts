import { memoByIdentity } from "../../objects/memo.ts";
import { refOf } from "../../objects/ref.ts";
import type { Container, ContainerPort, Pod } from "../../objects/shapes/pod.ts";
import { obstacle, type Plugin, resolvable } from "../plugin.ts";

const NAME = "NodePorts";
const TAKEN = resolvable(NAME, "node(s) didn't have free ports for the requested pod ports");
const EVERY_ADDRESS = "0.0.0.0";

const hostPortsIn = (containers: Container[]) =>
  containers.flatMap(({ ports = [] }) => ports.filter(({ hostPort }) => hostPort));
const ofContainers = memoByIdentity(hostPortsIn);
const ofSidecars = memoByIdentity((all: Container[]) =>
  hostPortsIn(all.filter(({ restartPolicy }) => restartPolicy === "Always")),
);

const hostPortsOf = ({ spec: { containers, initContainers } }: Pod): ContainerPort[] =>
  initContainers ? [...ofContainers(containers), ...ofSidecars(initContainers)] : ofContainers(containers);

function clash(a: ContainerPort, b: ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol ?? "TCP") !== (b.protocol ?? "TCP")) return false;
  const addresses = [a.hostIP || EVERY_ADDRESS, b.hostIP || EVERY_ADDRESS];
  return addresses[0] === addresses[1] || addresses.includes(EVERY_ADDRESS);
}

const holds = (pod: Pod, port: ContainerPort) => hostPortsOf(pod).some((held) => clash(held, port));

export const nodePorts: Plugin = {
  name: NAME,
  filter({ pod, cluster }) {
    const wanted = hostPortsOf(pod);
    if (wanted.length === 0) return undefined;
    const holderOf = (port: ContainerPort, slot: number) =>
      cluster.residents[slot]!.find(({ pod }) => holds(pod, port));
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
  retryWhen: {
    podLeft: (pod, other) => hostPortsOf(pod).some((port) => holds(other, port)),
    nodeChanged: (_pod, before) => !before,
  },
};
