// What a pod takes of a node's resources.

import { conditionOf } from "../../api/conditions.ts";
import { type Amounts, podRequests } from "../../api/pod/resources.ts";
import { isSidecar } from "../../api/pod/traits.ts";
import { exactMillis } from "../../api/quantity.ts";
import type { ResourceList } from "../../api/shapes/meta.ts";
import type { Container, ContainerStatus, Pod, PodSpec } from "../../api/shapes/pod.ts";
import { own } from "../../support/json.ts";

export interface PodRequests {
  cpuMilli: number;
  memoryBytes: number;
  /** For scoring, a container that requests nothing counts as a small one. */
  scoredCpuMilli: number;
  scoredMemoryBytes: number;
  /** The same while the pod itself is being placed, when NodeResourcesFit overlooks pod-level requests. */
  arrivingCpuMilli: number;
  arrivingMemoryBytes: number;
  /** Ephemeral storage, huge pages and extended resources, where it asks for any. */
  others: Amounts | undefined;
}

const SMALL_CONTAINER = { cpu: "100m", memory: "200Mi" };

function measure(spec: PodSpec): PodRequests {
  const { cpu = 0, memory = 0, ...rest } = podRequests(spec);
  // With pod-level requests, only a resource that is requested at neither level gets the default.
  const unrequested = Object.entries(SMALL_CONTAINER).filter(([resource]) => !{ cpu, memory }[resource]);
  const scored = podRequests(spec, spec.resources?.requests ? Object.fromEntries(unrequested) : SMALL_CONTAINER);
  const arriving = spec.resources ? podRequests({ ...spec, resources: undefined }, SMALL_CONTAINER) : scored;
  const others = Object.entries(rest).filter(([, amount]) => amount > 0);
  return {
    cpuMilli: cpu,
    memoryBytes: memory,
    scoredCpuMilli: scored.cpu ?? 0,
    scoredMemoryBytes: scored.memory ?? 0,
    arrivingCpuMilli: arriving.cpu ?? 0,
    arrivingMemoryBytes: arriving.memory ?? 0,
    others: others.length > 0 ? Object.fromEntries(others) : undefined,
  };
}

function largestOf(lists: (ResourceList | undefined)[]): ResourceList {
  const entries = lists.flatMap((list) => Object.entries(list ?? {}));
  return Object.fromEntries(entries.sort(([, a], [, b]) => Number(exactMillis(a) - exactMillis(b))));
}

/** During a resize in place a container holds the most of what it asks, has and was granted. */
function whileResizing(pod: Pod): PodSpec {
  const { containerStatuses = [], initContainerStatuses = [] } = pod.status;
  const statuses: ContainerStatus[] = [...containerStatuses, ...initContainerStatuses];
  const isInfeasible = conditionOf(pod, "PodResizePending")?.reason === "Infeasible";
  const resized = (container: Container): Container => {
    const status = statuses.find(({ name }) => name === container.name);
    if (!status?.resources) return container;
    const asked = isInfeasible ? undefined : container.resources?.requests;
    const requests = largestOf([asked, status.resources.requests, status.allocatedResources]);
    return { ...container, resources: { requests } };
  };
  return {
    ...pod.spec,
    containers: pod.spec.containers.map(resized),
    initContainers: pod.spec.initContainers?.map((init) => (isSidecar(init) ? resized(init) : init)),
  };
}

/** By `containers`, which the pods of one template share even once they are bound. */
const measured = new WeakMap<object, { spec: PodSpec; requests: PodRequests }>();

export function schedulingRequestsOf(pod: Pod): PodRequests {
  const { spec, status } = pod;
  if (status.containerStatuses?.some(({ resources }) => resources)) return measure(whileResizing(pod));
  const known = measured.get(spec.containers);
  if (
    known &&
    known.spec.initContainers === spec.initContainers &&
    known.spec.resources === spec.resources &&
    known.spec.overhead === spec.overhead
  ) {
    return known.requests;
  }
  const requests = measure(spec);
  measured.set(spec.containers, { spec, requests });
  return requests;
}

/** Older schedulers scored the sidecars of a pod on a node as if they ended before its containers began. */
export function withSidecarsAsInit(requests: PodRequests, { spec }: Pod): PodRequests {
  if (!spec.initContainers?.some(isSidecar)) return requests;
  const initContainers = spec.initContainers.map(({ restartPolicy, ...container }) => container);
  const { scoredCpuMilli, scoredMemoryBytes } = measure({ ...spec, initContainers });
  return { ...requests, scoredCpuMilli, scoredMemoryBytes };
}

export function amountIn(requests: PodRequests, resource: string): number {
  if (resource === "cpu") return requests.cpuMilli;
  return resource === "memory" ? requests.memoryBytes : (own(requests.others, resource) ?? 0);
}
