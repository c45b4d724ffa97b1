// What is said about a request that reaches a hook.

import { SIMULATED_KINDS } from "../../api/kinds.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import type { Impact, Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { withPlaceholderName } from "../refusal.ts";
import type { ExternalAdmitter } from "./admitter.ts";
import type { Outage } from "./backends.ts";

const NOUNS = {
  CREATE: "creation",
  UPDATE: "update",
  DELETE: "deletion",
  eviction: "eviction",
  binding: "binding",
  scale: "scaling",
};

const ownerOf = (object: KubeObject, store: StoreReader) => workloadOf(store, withPlaceholderName(object));

function describe(request: PolicyRequest, store: StoreReader): string {
  const [{ operation, subresource }, object] = [request, targetOf(request)];
  const what = isPod(object) && !object.metadata.name ? `a pod of ${ownerOf(object, store)}` : refOf(object);
  return `the ${NOUNS[subresource?.name ?? operation]} of ${what}`;
}

function impactOf(object: KubeObject, changes: boolean, store: StoreReader): Impact {
  const effect = changes ? "change" : "delay";
  if (isPod(object) || isWorkload(object)) return { effect, workload: ownerOf(object, store) };
  // A budget, a quota, a claim or a node bears on workloads that the request does not name.
  return SIMULATED_KINDS.has(object.kind) ? { effect } : { effect: "delay", workload: refOf(object) };
}

export function noticeOnCall(
  hook: ExternalAdmitter,
  request: PolicyRequest,
  changes: boolean,
  store: StoreReader,
): Notice {
  const mayMutate = hook.mutates && request.operation !== "DELETE";
  return {
    kind: "unmodelled",
    id: hook.id,
    object: refOf(hook.source),
    message: `${hook.title} is not simulated, and could ${mayMutate ? "change or " : ""}refuse ${describe(request, store)}.`,
    impact: impactOf(targetOf(request), changes, store),
  };
}

export function noticeOnOutage(
  hook: ExternalAdmitter,
  request: PolicyRequest,
  { service }: Outage,
  changes: boolean,
  store: StoreReader,
): Notice {
  return {
    ...noticeOnCall(hook, request, changes, store),
    message: `${hook.title} fails closed and ${service} has no Ready pod here, so ${describe(request, store)} may be refused.`,
  };
}

export function noticeOnEvidence({ id, title, source }: ExternalAdmitter): Notice {
  const message = `${title} admitted the running pods or their workloads, and is assumed to admit their replacements too.`;
  return { kind: "assumption", id: `evidence/${id}`, object: refOf(source), message };
}
