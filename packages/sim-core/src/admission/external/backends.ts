// Whether the pods behind a webhook's Service could answer right now.

import type { Refusal } from "../../api/admission.ts";
import { kindNamed } from "../../api/kinds.ts";
import { isServing } from "../../api/pod/state.ts";
import { controllerOf, controllerRefOf, kindOfRef, makeRef, type Ref, refOf } from "../../api/ref.ts";
import { hasLabels } from "../../api/selector.ts";
import type { Service } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod, isWorkload, templateOf } from "../../api/workload.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { failedCallMessage } from "../webhooks/calls.ts";
import type { WebhookSpec } from "./webhook-spec.ts";

interface Backend {
  service: Ref;
  /** What has the pods that the Service selects: workloads, other controllers and bare pods. */
  owners: Ref[];
}

export interface Outage extends Backend {
  refusal: Refusal;
}

function podLabelsOf(object: KubeObject) {
  if (isPod(object)) return object.metadata.labels;
  return isWorkload(object) ? templateOf(object).metadata?.labels : undefined;
}

function backendIn(input: readonly KubeObject[], namespace: string, name: string): Backend | undefined {
  const neighbours = input.filter(({ metadata }) => metadata.namespace === namespace);
  const selectors = neighbours
    .filter((object): object is Service => object.kind === "Service" && object.metadata.name === name)
    .flatMap(({ spec }) => (Object.keys(spec?.selector ?? {}).length > 0 ? [spec!.selector] : []));
  if (selectors.length === 0) return undefined;
  const selected = neighbours.filter((object) => selectors.some((wanted) => hasLabels(wanted, podLabelsOf(object))));
  const ownerOf = (object: KubeObject) =>
    (isPod(object) && controllerOf(object)?.kind !== "Node" && controllerRefOf(object)) || refOf(object);
  return { service: makeRef("Service", namespace, name), owners: [...new Set(selected.map(ownerOf))] };
}

function errorOf({ service, owners }: Backend, name: string, store: StoreReader): string | undefined {
  const live = store.get<Service>(service);
  if (!live) return `service "${name}" not found`;
  const answers = (pod?: Pod) => pod && isServing(pod) && hasLabels(live.spec?.selector, pod.metadata.labels);
  const podsOf = (ref: Ref) => {
    if (kindOfRef(ref) === "Pod") return [store.get<Pod>(ref)];
    // The pods of a deleted workload answer until the garbage collector gets to them.
    const isDeleted = kindNamed(kindOfRef(ref)) && !store.get(ref);
    return isDeleted ? store.listIn<Pod>("Pod", live.metadata.namespace) : store.podsOf(ref);
  };
  const isUp = owners.some((ref) => podsOf(ref).some(answers));
  return isUp ? undefined : `no endpoints available for service "${name}"`;
}

/** Gives undefined for a webhook that is up or fails open, or whose Service is not in the input. */
export function outagesAmong(input: readonly KubeObject[]) {
  const backendOf = memoByIdentity(({ failurePolicy, clientConfig: { service } }: WebhookSpec) =>
    service && failurePolicy === "Fail" ? backendIn(input, service.namespace, service.name) : undefined,
  );
  return (webhook: WebhookSpec, store: StoreReader): Outage | undefined => {
    const backend = backendOf(webhook);
    if (!backend) return undefined;
    const { name, namespace, port, path } = webhook.clientConfig.service!;
    const error = errorOf(backend, name, store);
    if (!error) return undefined;
    const url = `https://${name}.${namespace}.svc:${port}${path || "/"}?timeout=${webhook.timeoutSeconds}s`;
    const refusal: Refusal = {
      admitted: false,
      message: failedCallMessage(webhook.name, url, error),
      rule: webhook.name,
      kind: "WebhookDown",
      explanation: `No Ready pod is behind ${backend.service}, and the webhook's failurePolicy is Fail.`,
      // A workload's status follows its pods, and an operator's own kind has none here.
      waitsOn: [backend.service, ...backend.owners.map((ref) => (kindNamed(kindOfRef(ref)) ? ref : "Pod"))],
      fields: [{ object: backend.service, path: ["spec", "selector"] }],
    };
    return { ...backend, refusal };
  };
}

export const isPartOf = ({ owners }: Backend, object: KubeObject, store: StoreReader): boolean =>
  owners.includes(workloadOf(store, object));
