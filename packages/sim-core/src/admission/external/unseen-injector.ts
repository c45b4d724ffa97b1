// A dump without webhook configurations still shows which pods ask for a sidecar.
import type { Pod } from "../../api/shapes/pod.ts";
import type { Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { namespaceNamed } from "../namespace.ts";
import { withPlaceholderName } from "../refusal.ts";

/** The label or annotation that asks for it, on a pod or its namespace, and the container that is then added. */
const INJECTORS: [key: RegExp, container: RegExp][] = [
  [/^(?:istio-injection|istio\.io\/rev|sidecar\.istio\.io\/inject)$/, /^istio-proxy$/],
  [/^linkerd\.io\/inject$/, /^linkerd-proxy$/],
  [/^vault\.hashicorp\.com\/agent-inject$/, /^vault-agent/],
  [/^dapr\.io\/enabled$/, /^daprd$/],
  [/^kuma\.io\/sidecar-injection$/, /^kuma-sidecar$/],
  [/^consul\.hashicorp\.com\/connect-inject$/, /^consul-dataplane$/],
  [/^sidecar\.opentelemetry\.io\/inject$/, /^otc-container$/],
];

export const isTurnedOff = (value: string): boolean => /^(?:false|disabled)$/i.test(value);

export function noticeOnUnseenInjector(pod: Pod, store: StoreReader): Notice | undefined {
  const { metadata, spec } = pod;
  const namespace = namespaceNamed(store, metadata.namespace!).metadata;
  const marks = Object.entries({
    ...namespace.labels,
    ...namespace.annotations,
    ...metadata.labels,
    ...metadata.annotations,
  });
  for (const [key, container] of INJECTORS) {
    const asking = marks.filter(([name]) => key.test(name));
    if (asking.length === 0 || asking.some(([, value]) => isTurnedOff(value))) continue;
    if ([...spec.containers, ...(spec.initContainers ?? [])].some(({ name }) => container.test(name))) continue;
    const workload = workloadOf(store, withPlaceholderName(pod));
    return {
      kind: "unmodelled",
      id: `injection/${workload}`,
      object: workload,
      message: `${asking[0]![0]} asks for a sidecar in the pods of ${workload}. No running pod shows its size, so the simulation adds no sidecar.`,
      impact: { effect: "change", workload },
    };
  }
  return undefined;
}
