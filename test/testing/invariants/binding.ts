// What must be true whenever a pod is bound. Each rule gives undefined where it has nothing to say about the pod.
import { requestOf, selects, thousandths, toleratesNode, wantsNode } from "./matching.ts";

const termsOf = (pod, kind) => pod.spec.affinity?.[kind]?.requiredDuringSchedulingIgnoredDuringExecution ?? [];
const hostPortsOf = ({ spec }) =>
  spec.containers.flatMap(({ ports = [] }) => ports.flatMap(({ hostPort }) => hostPort ?? []));
const allOf = (items, holds) => (items.length > 0 ? items.every(holds) : undefined);

const isMeant = (term, owner, pod) =>
  selects(term.labelSelector, pod) &&
  (term.matchLabelKeys ?? []).every((key) => pod.metadata.labels[key] === owner.metadata.labels[key]);

/** `others` are the unfinished pods that already have a node. */
export function bindingRules(pod, nodes, others) {
  const nodeOf = ({ spec }) => nodes.find(({ metadata }) => metadata.name === spec.nodeName);
  const domainOf = (some, { topologyKey }) => nodeOf(some).metadata.labels[topologyKey];
  const isNear = (other, term) => domainOf(pod, term) !== undefined && domainOf(pod, term) === domainOf(other, term);
  const node = nodeOf(pod);
  const neighbours = others.filter((other) => nodeOf(other) === node);

  const hasRoomFor = (resource) =>
    requestOf(pod, resource) === 0 ||
    [pod, ...neighbours].reduce((sum, one) => sum + requestOf(one, resource), 0) <=
      thousandths(node.status.allocatable[resource]);

  function hasCompany(term) {
    const friends = others.filter((other) => isMeant(term, pod, other) && domainOf(other, term) !== undefined);
    const isFirstOfItsKind = friends.length === 0 && isMeant(term, pod, pod) && domainOf(pod, term) !== undefined;
    return isFirstOfItsKind || friends.some((friend) => isNear(friend, term));
  }

  function keepsSkew(constraint) {
    const counts = new Map();
    for (const candidate of nodes) {
      const domain = candidate.metadata.labels[constraint.topologyKey];
      if (domain === undefined) continue;
      if (constraint.nodeAffinityPolicy !== "Ignore" && !wantsNode(pod, candidate)) continue;
      if (constraint.nodeTaintsPolicy === "Honor" && !toleratesNode(pod, candidate)) continue;
      const staying = others.filter((other) => nodeOf(other) === candidate && !other.metadata.deletionTimestamp);
      counts.set(domain, (counts.get(domain) ?? 0) + staying.filter((other) => isMeant(constraint, pod, other)).length);
    }
    return counts.get(domainOf(pod, constraint)) + 1 - Math.min(...counts.values()) <= constraint.maxSkew;
  }

  const shunning = (owner, other) => termsOf(owner, "podAntiAffinity").filter((term) => isMeant(term, owner, other));
  const feuds = others.flatMap((other) =>
    [...shunning(pod, other), ...shunning(other, pod)].map((term) => ({ other, term })),
  );
  const spreads = (pod.spec.topologySpreadConstraints ?? []).filter(
    ({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule",
  );
  return {
    room: hasRoomFor("cpu") && hasRoomFor("memory") && neighbours.length < Number(node.status.allocatable.pods),
    "node affinity": wantsNode(pod, node),
    taints: toleratesNode(pod, node),
    "host ports": allOf(hostPortsOf(pod), (port) => !neighbours.flatMap(hostPortsOf).includes(port)),
    "pod affinity": allOf(termsOf(pod, "podAffinity"), hasCompany),
    "pod anti-affinity": allOf(feuds, ({ other, term }) => !isNear(other, term)),
    spread: allOf(spreads, keepsSkew),
  };
}
