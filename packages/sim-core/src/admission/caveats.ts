// What must be said about an admitted request: what a real API server would also do to it, and traps.

import type { AdmissionRequest } from "../engine/api.ts";
import type { Notice } from "../engine/notices.ts";
import type { StoreReader } from "../engine/store.ts";
import { groupOf, pluralOf } from "../objects/kinds.ts";
import { nameOfRef, refOf } from "../objects/ref.ts";
import { matchesSelector } from "../objects/selector.ts";
import type { KubeObject, LabelSelector } from "../objects/shapes/meta.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { isPod, isWorkload } from "../objects/workload.ts";
import { containerDefaultsOf, limitRanger, limitRangesIn } from "./builtin/limit-ranger.ts";
import type { Draft, Write } from "./draft.ts";
import { namespaceCaveats } from "./namespace-placement.ts";
import { subjectOf } from "./refusal.ts";

type Operation = AdmissionRequest["operation"];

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

function* webhookCaveats(object: KubeObject, operation: Operation, store: StoreReader): Generator<Notice> {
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

/** The Priority plugin fills the field in again, which has the webhook called again, and nothing runs after that. */
function* priorityCaveats(object: Pod, writes: readonly Write[]): Generator<Notice> {
  if (object.spec.priority !== undefined) return;
  const remover = writes.findLast(({ before }) => (before as Pod).spec.priority !== undefined);
  if (!remover?.source) return;
  yield {
    kind: "warning",
    id: `priority-removed/${nameOfRef(remover.source.object)}`,
    object: remover.source.object,
    message: `${remover.rule} removes spec.priority again when it is called a second time, so the pods of ${subjectOf(object)} are scheduled at priority 0. Set priority to the class's value, or skip pods that already have the class.`,
  };
}

export function caveatsOf(operation: Operation, { object, writes }: Draft, store: StoreReader): Notice[] {
  if (!isPod(object) && !isWorkload(object)) return [];
  const hasWebhooks = WEBHOOK_KINDS.some((kind) => store.count(kind) > 0);
  const notices = hasWebhooks ? [...webhookCaveats(object, operation, store)] : [];
  if (!isPod(object)) return notices;
  const wasSized = writes.some(({ rule }) => rule === limitRanger.name);
  return [
    ...notices,
    ...priorityCaveats(object, writes),
    ...(operation === "CREATE" ? namespaceCaveats(object, store) : []),
    ...(wasSized ? limitRangeCaveats(object.metadata.namespace, store) : []),
  ];
}
