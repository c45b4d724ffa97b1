// Small objects for tests.
import { HOSTNAME_LABEL } from "../api/well-known.ts";

export function node(name, { cpu = "4", memory = "8Gi", pods = "110", labels = {}, taints, ...more } = {}) {
  const size = { cpu, memory, pods, ...more };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: { [HOSTNAME_LABEL]: name, ...labels } },
    spec: { taints },
    status: { capacity: size, allocatable: size, conditions: [{ type: "Ready", status: "True" }] },
  };
}

export const podSpec = ({ cpu = "100m", memory = "256Mi", ...spec } = {}) => ({
  containers: [{ name: "main", image: "example.com/app:1", resources: { requests: { cpu, memory } } }],
  ...spec,
});

/** With a `nodeName` it is Running and Ready there. */
export function pod(name, { namespace = "default", labels = {}, annotations, ...spec } = {}) {
  const running = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, namespace, labels, annotations },
    spec: podSpec(spec),
    status: spec.nodeName ? running : { phase: "Pending" },
  };
}

export function workload(kind, name, { namespace = "default", pod = {}, annotations, ...spec } = {}) {
  const labels = { app: name };
  return {
    apiVersion: kind === "Job" ? "batch/v1" : "apps/v1",
    kind,
    metadata: { name, namespace },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec: podSpec(pod) },
      ...spec,
    },
  };
}
