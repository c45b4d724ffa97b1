// What a real API server would also do to a request, and this one does not.
import type { AdmissionRequest } from "../engine/api.ts";
import type { Notice } from "../engine/notices.ts";
import type { StoreReader } from "../engine/store.ts";
import { groupOf, pluralOf } from "../objects/kinds.ts";
import { refOf } from "../objects/ref.ts";
import { matchesSelector } from "../objects/selector.ts";
import type { KubeObject, LabelSelector } from "../objects/shapes/meta.ts";
import { isPod, isWorkload } from "../objects/workload.ts";
import { containerDefaultsOf, limitRanger, limitRangesIn } from "./builtin/limit-ranger.ts";
import type { Write } from "./draft.ts";
import { subjectOf } from "./refusal.ts";

interface WebhookConfiguration extends KubeObject {
  webhooks?: {
    name: string;
    namespaceSelector?: LabelSelector;
    objectSelector?: LabelSelector;
    rules?: { apiGroups?: string[]; operations?: string[]; resources?: string[] }[];
  }[];
}

const WEBHOOK_KINDS = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
export const CAVEAT_READS = [...WEBHOOK_KINDS, "Namespace"];

/** Kyverno's and the vertical autoscaler's are simulated from their own objects. */
const SIMULATED_WEBHOOK = /\.kyverno\.svc\b|^vpa\.k8s\.io$/;

function* webhookCaveats({ object, operation }: AdmissionRequest, store: StoreReader): Generator<Notice> {
  const has = (listed: string[] | undefined, wanted: string) =>
    listed?.some((item) => [wanted, "*", "*/*"].includes(item));
  for (const configuration of WEBHOOK_KINDS.flatMap((kind) => store.list<WebhookConfiguration>(kind))) {
    for (const { name, rules, namespaceSelector, objectSelector } of configuration.webhooks ?? []) {
      const namespace = store.find("Namespace", undefined, object.metadata.namespace ?? "");
      const isCalled =
        rules?.some(
          ({ apiGroups, operations, resources }) =>
            has(apiGroups, groupOf(object.apiVersion)) &&
            has(operations, operation) &&
            has(resources, pluralOf(object.kind)),
        ) &&
        matchesSelector(namespaceSelector ?? {}, namespace?.metadata.labels) &&
        matchesSelector(objectSelector ?? {}, object.metadata.labels);
      if (!isCalled || SIMULATED_WEBHOOK.test(name)) continue;
      const mutates = configuration.kind === "MutatingWebhookConfiguration";
      yield {
        kind: mutates ? "unmodelled" : "assumption",
        id: `webhook/${configuration.metadata.name}`,
        object: refOf(configuration),
        message: `The webhook ${name} would get ${subjectOf(object)}. It is never called, and is taken to ${mutates ? "change nothing" : "admit it"}.`,
      };
    }
  }
}

function* limitRangeCaveats(namespace: string | undefined, store: StoreReader): Generator<Notice> {
  const defaults = limitRangesIn(store, namespace).map(containerDefaultsOf);
  const isContested = (["requests", "limits"] as const).some((side) => {
    const merged = Object.assign({}, ...defaults.map((given) => given[side]));
    return defaults.some((given) =>
      Object.entries(given[side]).some(([resource, amount]) => merged[resource] !== amount),
    );
  });
  if (!isContested) return;
  yield {
    kind: "unmodelled",
    id: `limit-ranges/${namespace}`,
    message: `The LimitRanges of ${namespace} give different defaults, and the API server takes them in no fixed order. The first by name is used.`,
  };
}

export function caveatsOf(request: AdmissionRequest, writes: readonly Write[], store: StoreReader): Notice[] {
  const { object } = request;
  if (!isPod(object) && !isWorkload(object)) return [];
  const wasSized = writes.some(({ rule }) => rule === limitRanger.name);
  const hasWebhooks = WEBHOOK_KINDS.some((kind) => store.count(kind) > 0);
  return [
    ...(hasWebhooks ? webhookCaveats(request, store) : []),
    ...(wasSized ? limitRangeCaveats(object.metadata.namespace, store) : []),
  ];
}
