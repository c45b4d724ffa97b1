// How a call to a webhook would go right now: how long it takes, and whether it is answered. None is ever made.

import type { Refusal } from "../../api/admission.ts";
import { isServing } from "../../api/pod/state.ts";
import { kindOfRef, makeRef, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration, SECOND_MS } from "../../support/duration.ts";
import { hashText, mixHash } from "../../support/hash.ts";
import type { Draft } from "../draft.ts";
import type { PolicyGroup } from "../policies/routes.ts";
import { subjectOf } from "../refusal.ts";
import { isFilteredBy } from "./installs.ts";
import type { Link } from "./link-actions.ts";
import { KYVERNO_SERVICE, type Webhook } from "./webhook.ts";

export interface Call {
  latencyMs: number;
  /** What `failurePolicy: Fail` makes of it, and the cause in plain words. */
  failure?: { refusal: Refusal; cause: string };
}

const TIMED_OUT = "context deadline exceeded";

export const failedCallMessage = (name: string, url: string, error: string): string =>
  `Internal error occurred: failed calling webhook "${name}": failed to call webhook: Post "${url}": ${error}`;

function failed(
  webhook: Webhook,
  latencyMs: number,
  error: string,
  cause: string,
  waitsOn: Ref[],
  why: Pick<Refusal, "transient" | "fields"> = {},
): Call {
  const { name, url } = webhook;
  const message = failedCallMessage(name, url, error);
  const explanation = `The webhook does not answer because ${cause}, and its failurePolicy is Fail.`;
  return {
    latencyMs,
    failure: {
      cause,
      refusal: { admitted: false, message, rule: name, kind: "WebhookDown", explanation, waitsOn, ...why },
    },
  };
}

function hasReadyPod({ store }: World, backend: Ref): boolean {
  const pods = kindOfRef(backend) === "Pod" ? [store.get<Pod>(backend)] : store.podsOf(backend);
  return pods.some((pod) => pod && isServing(pod));
}

/** Each period has one spike, somewhere in it. Requests of one simulated instant are spread over a second. */
function roundTripMs(link: NonNullable<Webhook["link"]>, { kind, metadata }: KubeObject, world: World): number {
  if (!link.spikes) return link.roundTrip;
  const { every, lasting, roundTrip } = link.spikes;
  const noise = mixHash(hashText(link.name), world.chooser.noiseSeed);
  const request = hashText(makeRef(kind, metadata.namespace, metadata.name || (metadata.generateName ?? "")));
  const atMs = world.nowMs + (mixHash(noise, request) % SECOND_MS);
  const startMs = mixHash(noise, Math.floor(atMs / every)) % every;
  return ((atMs % every) - startMs + every) % every < lasting ? roundTrip : link.roundTrip;
}

export function callOf({ webhook, costMs }: PolicyGroup, object: KubeObject, world: World): Call {
  if (!webhook) return { latencyMs: costMs };
  const { install, link, timeoutMs } = webhook;
  if (install.backend && !hasReadyPod(world, install.backend)) {
    const error = `no endpoints available for service "${KYVERNO_SERVICE}"`;
    return failed(webhook, 0, error, `${install.backend} has no Ready pod`, [install.backend], {
      fields: [{ object: install.backend, path: [] }],
    });
  }
  if (link && world.store.find<Link>("Link", undefined, link.name)?.status.cut) {
    return failed(webhook, timeoutMs, TIMED_OUT, `the link ${link.name} is cut`, [
      makeRef("Link", undefined, link.name),
    ]);
  }
  const workMs = install.latency + (costMs > 0 && isFilteredBy(install, object) ? 0 : costMs);
  const latencyMs = workMs + (link ? roundTripMs(link, object, world) : 0);
  if (latencyMs <= timeoutMs) return { latencyMs };
  const cause = `the call takes ${formatDuration(latencyMs)}, and its timeout is ${formatDuration(timeoutMs)}`;
  const passesBetweenSpikes =
    link?.spikes && link.spikes.lasting < link.spikes.every && workMs + link.roundTrip <= timeoutMs;
  return failed(webhook, timeoutMs, TIMED_OUT, cause, [], { transient: passesBetweenSpikes });
}

/** What decides whether a webhook under `Ignore` is heard or passed over. */
export function failsOpenWith({ webhook }: PolicyGroup): Ref[] {
  if (webhook?.failurePolicy !== "Ignore") return [];
  return [webhook.install.backend ?? [], webhook.link ? makeRef("Link", undefined, webhook.link.name) : []].flat();
}

/** Validating webhooks are called side by side; everything else runs in turn. */
function latencyOf(called: readonly PolicyGroup[], calls: ReadonlyMap<PolicyGroup, Call>): number {
  let [inTurnMs, slowestMs] = [0, 0];
  for (const group of called) {
    const latencyMs = calls.get(group)?.latencyMs ?? group.costMs;
    if (group.webhook && group.phase === "validate") slowestMs = Math.max(slowestMs, latencyMs);
    else inTurnMs += latencyMs;
  }
  return inTurnMs + slowestMs;
}

export function noteFailedCalls(world: World, subject: Ref, { called }: Draft, calls: ReadonlyMap<PolicyGroup, Call>) {
  for (const group of new Set(called.map(({ group }) => group))) {
    const cause = calls.get(group)?.failure?.cause;
    if (cause === undefined) continue;
    const { name, failurePolicy } = group.webhook!;
    const result = failurePolicy === "Fail" ? "was refused" : "went on without its policies";
    const message = `${name} did not answer, because ${cause}. Under failurePolicy ${failurePolicy} the request ${result}.`;
    world.report({ type: "Note", reason: "WebhookFailed", object: subject, message });
  }
}

export function noteCalls(world: World, draft: Draft, calls: ReadonlyMap<PolicyGroup, Call>): void {
  const { object, called } = draft;
  if (called.length === 0) return;
  const subject = subjectOf(object);
  noteFailedCalls(world, subject, draft, calls);
  const latencyMs = latencyOf(
    called.map(({ group }) => group),
    calls,
  );
  const message = () => `Admission of a ${object.kind} took ${formatDuration(latencyMs)}`;
  world.report({ type: "Note", reason: "AdmissionLatency", object: subject, message, detail: { latencyMs } });
}
