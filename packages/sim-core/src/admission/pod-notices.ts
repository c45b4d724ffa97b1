// What must be said about an admitted pod: an order that is not fixed, and traps.

import type { Write } from "../api/admission.ts";
import { nameOfRef } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import type { AdmissionRequest } from "../engine/admission-request.ts";
import type { Notice } from "../engine/notices.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { containerDefaultsOf, limitRanger, limitRangesIn } from "./builtin/limit-ranger.ts";
import type { Draft } from "./draft.ts";
import { namespaceNotices } from "./namespace-placement.ts";
import { subjectOf } from "./refusal.ts";

function* limitRangeNotices(namespace: string | undefined, store: StoreReader): Generator<Notice> {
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
function* priorityNotices(object: Pod, writes: readonly Write[]): Generator<Notice> {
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

export function noticesOnPod(
  operation: AdmissionRequest["operation"],
  { object, writes }: Draft,
  store: StoreReader,
): Notice[] {
  if (!isPod(object)) return [];
  const wasSized = writes.some(({ rule }) => rule === limitRanger.name);
  return [
    ...priorityNotices(object, writes),
    ...(operation === "CREATE" ? namespaceNotices(object, store) : []),
    ...(wasSized ? limitRangeNotices(object.metadata.namespace, store) : []),
  ];
}
