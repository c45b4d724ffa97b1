// Admission that is not simulated. A request that reaches it is doubted, unless its answer can be told: from a
// backend that is down, from the table of known webhooks, or from the dump.

import type { Refusal } from "../../api/admission.ts";
import type { Features } from "../../api/features.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod } from "../../api/workload.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import type { Notice } from "../../engine/notices.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { memoByIdentity, once } from "../../support/memo.ts";
import { contextOf } from "../policies/policy.ts";
import type { AdmissionStep } from "../step.ts";
import type { ExternalAdmitter } from "./admitter.ts";
import { isPartOf, type Outage, outagesAmong } from "./backends.ts";
import { Evidence, type Simulate } from "./evidence.ts";
import { withInjection } from "./injection.ts";
import { declaresHooks } from "./kinds.ts";
import { knownAs } from "./known-webhooks.ts";
import { noticeOnCall, noticeOnEvidence, noticeOnOutage } from "./notices.ts";
import { HookRegistry, hookReaderFor, type Reached } from "./registry.ts";
import { noticeOnUnseenInjector } from "./unseen-injector.ts";

/** The cluster as it was found, before any patch. */
export interface Dump {
  /** As the input has them. */
  given: readonly KubeObject[];
  /** With the ReplicaSets and revisions that the input leaves out. */
  completed(): readonly KubeObject[];
  epochMs: number;
  features?: Features;
}

export interface ExternalOptions {
  dump?: Dump;
  /** The objects that are created at time 0 to set the cluster up. */
  setUp?: readonly KubeObject[];
  /** Among which to look for a webhook's Service and its pods. Default: every object. */
  servers?: readonly KubeObject[];
}

export interface External {
  /** Gives new pods what the live ones have beyond their template. */
  injection: AdmissionStep;
  /** Gives the notices on a request. `asked` is its object before mutation. */
  review(request: PolicyRequest, asked: KubeObject, world: World): Refusal | undefined;
  /** The same for a deletion or the like, of which a dump is no evidence. A binding cannot be refused. */
  reviewAlone(request: PolicyRequest, world: World): Refusal | undefined;
}

/** Throws `InputError` for a broken webhook or constraint. */
export async function loadExternal(
  input: readonly KubeObject[],
  { dump, setUp = [], servers = input }: ExternalOptions,
  simulate: Simulate,
): Promise<External> {
  const reader = await hookReaderFor(input.filter(declaresHooks));
  const registry = new HookRegistry(reader);
  const evidence = once(() => new Evidence(dump?.completed() ?? [], dump ?? { epochMs: 0 }, reader, simulate));
  const outageOf = outagesAmong(servers);
  const knownOf = memoByIdentity(({ webhook }: ExternalAdmitter) => webhook && knownAs(webhook, input));
  const clusterScopedSetUp = new Set(setUp.filter(({ metadata }) => metadata.namespace === undefined));

  /** What is applied together with a webhook may get there before it, and its own pods must. */
  function mayComeFirst({ source }: ExternalAdmitter, outage: Outage, request: PolicyRequest, world: World): boolean {
    const isNew = source.metadata.creationTimestamp === world.timestamp && !evidence().has(source);
    return isNew && (request.requester === undefined || isPartOf(outage, targetOf(request), world.store));
  }

  /** Without `asked`, a refusal would keep things as they are, which can cure as well as harm. */
  function reviewBy({ hook, isCertain }: Reached, request: PolicyRequest, asked: KubeObject | undefined, world: World) {
    const { store } = world;
    // A scenario that describes both a hook and a namespace or a class says that the two go together.
    if (asked && clusterScopedSetUp.has(asked) && !evidence().has(hook.source)) return undefined;
    const outage = hook.webhook && outageOf(hook.webhook, store);
    if (outage) {
      const refuses = isCertain && request.subresource?.name !== "binding" && outage.owners.length > 0;
      if (refuses && !mayComeFirst(hook, outage, request, world))
        return { ...outage.refusal, waitsOn: [...outage.refusal.waitsOn, refOf(hook.source), "Namespace"] };
      giveNotice(world, noticeOnOutage(hook, request, outage, !asked || hook.mutates, store));
      return undefined;
    }
    const known = knownOf(hook);
    if (known && !(asked && known.actsOn?.(request.object, store, input))) return undefined;
    const notice =
      asked && evidence().covers(hook, request, asked, world)
        ? noticeOnEvidence(hook)
        : noticeOnCall(hook, request, !asked || (hook.mutates && !known?.onlyDelays), store);
    giveNotice(world, notice);
    return undefined;
  }

  const reviewAlone = (request: PolicyRequest, world: World) =>
    registry
      .reachedBy(request, contextOf(world))
      .map((one) => reviewBy(one, request, undefined, world))
      .find(Boolean);

  /** An unknown mutating webhook may be the injector, and has a notice of its own. */
  function noticeOnInjector(pod: Pod, reached: readonly Reached[], { store }: World): Notice | undefined {
    const mayInject = ({ hook }: Reached) =>
      hook.mutates && (!knownOf(hook) || knownOf(hook)!.actsOn?.(pod, store, input));
    return reached.some(mayInject) ? undefined : noticeOnUnseenInjector(pod, store);
  }

  function review(request: PolicyRequest, asked: KubeObject, world: World): Refusal | undefined {
    const reached = registry.reachedBy(request, contextOf(world));
    const isNewPod = isPod(asked) && request.operation === "CREATE";
    const lapse =
      isNewPod &&
      (evidence().noticeOnLapse(asked, reached, world) ?? noticeOnInjector(request.object as Pod, reached, world));
    if (lapse) giveNotice(world, lapse);
    return reached.map((one) => reviewBy(one, request, asked, world)).find(Boolean);
  }

  const injection: AdmissionStep = {
    name: "Injection as in the live pods",
    kinds: ["Pod"],
    reads: [],
    mutate({ object, oldObject }, world) {
      if (oldObject || !isPod(object)) return object;
      const found = evidence().injectionFor(object, world);
      return found ? withInjection(object, found) : object;
    },
  };
  return { injection, review, reviewAlone };
}
