// The ports that a pod takes on its node. The scheduler and the kubelet judge them alike.
import { memoByIdentity } from "../../support/memo.ts";
import type { Container, ContainerPort, Pod } from "../shapes/pod.ts";
import { isSidecar } from "./traits.ts";

const EVERY_ADDRESS = "0.0.0.0";

const hostPortsIn = (containers: Container[]) =>
  containers.flatMap(({ ports = [] }) => ports.filter(({ hostPort }) => hostPort));
const ofContainers = memoByIdentity(hostPortsIn);
const ofSidecars = memoByIdentity((all: Container[]) => hostPortsIn(all.filter(isSidecar)));

export const hostPortsOf = ({ spec: { containers, initContainers } }: Pod): readonly ContainerPort[] =>
  initContainers ? [...ofContainers(containers), ...ofSidecars(initContainers)] : ofContainers(containers);

function clash(a: ContainerPort, b: ContainerPort): boolean {
  if (a.hostPort !== b.hostPort || (a.protocol ?? "TCP") !== (b.protocol ?? "TCP")) return false;
  const addresses = [a.hostIP || EVERY_ADDRESS, b.hostIP || EVERY_ADDRESS];
  return addresses[0] === addresses[1] || addresses.includes(EVERY_ADDRESS);
}

export const holdsPort = (pod: Pod, port: ContainerPort): boolean => hostPortsOf(pod).some((held) => clash(held, port));
