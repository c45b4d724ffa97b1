// The ports that a pod takes on its node. The scheduler and the kubelet judge them alike.
import { memoByIdentity } from "../../support/memo.ts";
import type { Features } from "../features.ts";
import type { Container, ContainerPort, Pod } from "../shapes/pod.ts";
import { isSidecar } from "./traits.ts";

const EVERY_ADDRESS = "0.0.0.0";

const hostPortsIn = (containers: Container[]) =>
  containers.flatMap(({ ports = [] }) => ports.filter(({ hostPort }) => hostPort));
const ofContainers = memoByIdentity(hostPortsIn);
const ofSidecars = memoByIdentity((all: Container[]) => hostPortsIn(all.filter(isSidecar)));

type PortRules = Pick<Features, "sidecarHostPorts">;

export function hostPortsOf({ spec }: Pod, { sidecarHostPorts }: PortRules): readonly ContainerPort[] {
  const { containers, initContainers } = spec;
  if (!initContainers || !sidecarHostPorts) return ofContainers(containers);
  return [...ofContainers(containers), ...ofSidecars(initContainers)];
}

const protocolOf = ({ protocol }: ContainerPort) => protocol ?? "TCP";
const addressOf = ({ hostIP }: ContainerPort) => hostIP || EVERY_ADDRESS;
const hasSameNumber = (a: ContainerPort, b: ContainerPort) =>
  a.hostPort === b.hostPort && protocolOf(a) === protocolOf(b);

export const isSamePort = (a: ContainerPort, b: ContainerPort): boolean =>
  hasSameNumber(a, b) && addressOf(a) === addressOf(b);

export const portsConflict = (a: ContainerPort, b: ContainerPort): boolean =>
  isSamePort(a, b) || (hasSameNumber(a, b) && [a, b].map(addressOf).includes(EVERY_ADDRESS));

export const hostPortsConflict = (a: Pod, b: Pod, rules: PortRules): boolean =>
  hostPortsOf(a, rules).some((port) => hostPortsOf(b, rules).some((other) => portsConflict(port, other)));
