// A dump as evidence: what admitted a workload's live pods will admit its new ones, and add the same to them.

import type { Features } from "../../api/features.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import { isDaemonSetPod, isPod, isWorkload, podSpecOf, templateOf } from "../../api/workload.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { replayChooser } from "../../engine/choices/chooser.ts";
import type { Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Wiring } from "../../engine/wiring.ts";
import { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { deepEqual, deepFreeze } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { listed } from "../../support/phrases.ts";
import { namespaceNamed } from "../namespace.ts";
import { contextOf } from "../policies/policy.ts";
import type { ExternalAdmitter } from "./admitter.ts";
import { differsOtherwise, type Injection, injectionIn, placementPartsOf } from "./injection.ts";
import { hasSameGuardedParts, isReconfigured } from "./lapses.ts";
import {
  hasSameLabels,
  hasSameMetadata,
  isRoutineKey,
  type LivePod,
  livePodsAmong,
  podsByWorkload,
} from "./live-pods.ts";
import { type HookReader, HookRegistry, type Reached } from "./registry.ts";

/** Gives a pod as the built-in plugins and the simulated policies of that world leave it. */
export type Simulate = (pod: Pod, world: World) => Pod;

/** What one live pod shows. */
interface PodEvidence extends LivePod {
  /** What its template gives without the hooks. */
  expected: Pod;
  injection: Injection;
  /** The weighty parts of the injection. */
  injected: string[];
  isExplained: boolean;
  /** The dump's hooks that it went past, by operation and kind. */
  passed: Map<string, ExternalAdmitter[]>;
}

const isSameHook = (a: ExternalAdmitter, b: ExternalAdmitter) =>
  a === b || (a.id === b.id && a.mutates === b.mutates && deepEqual(a.content, b.content));

/** A webhook is as a rule installed before what it admits; a constraint is often added later. */
function predates({ source, webhook }: ExternalAdmitter, passedAt: string | undefined): boolean {
  const createdAt = source.metadata.creationTimestamp;
  return createdAt && passedAt ? createdAt <= passedAt : webhook !== undefined;
}

function requestedFor({ pod: { metadata }, template }: LivePod): Pod {
  const { name, generateName, namespace, ownerReferences } = metadata;
  const routine = Object.entries(metadata.labels ?? {}).filter(([key]) => isRoutineKey(key));
  const labels = { ...template.metadata?.labels, ...Object.fromEntries(routine) };
  const { annotations } = template.metadata ?? {};
  return deepFreeze({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, generateName, namespace, ownerReferences, labels, annotations },
    spec: template.spec,
    status: { phase: "Pending" },
  });
}

const podMetadataOf = (object: KubeObject) => (isWorkload(object) ? templateOf(object).metadata : object.metadata);

export class Evidence {
  /** Has all of the dump but its pods. */
  readonly #world: World;
  readonly #hooks: HookRegistry;
  readonly #simulate: Simulate;
  readonly #pods: ReadonlyMap<Ref, Pod[]>;
  readonly #livePods = new Map<Ref, LivePod[]>();

  constructor(
    dump: readonly KubeObject[],
    { epochMs, features }: { epochMs: number; features?: Features },
    reader: HookReader,
    simulate: Simulate,
  ) {
    const wiring = new Wiring([], ({ object }) => ({ admitted: true, object }), epochMs, { features });
    this.#world = new World(wiring, replayChooser([], 0));
    this.#world.load(dump.filter((object) => !isPod(object)));
    this.#hooks = new HookRegistry(reader);
    this.#simulate = simulate;
    this.#pods = podsByWorkload(dump.filter(isPod), this.#world.store);
  }

  has(object: KubeObject): boolean {
    return this.#world.store.get(refOf(object)) !== undefined;
  }

  /** Where the evidence has lapsed, the newest pod is still the best guess. */
  injectionFor(pod: Pod, world: World): Injection | undefined {
    const live = this.#livePodsOf(pod, world);
    const model = live.find(({ template }) => hasSameMetadata(template.metadata, pod.metadata)) ?? live[0];
    return model && this.#podEvidence(model).injection;
  }

  /** `asked` is the request's object before mutation. */
  covers(hook: ExternalAdmitter, { operation }: PolicyRequest, asked: KubeObject, world: World): boolean {
    if (!(isWorkload(asked) || (isPod(asked) && operation === "CREATE"))) return false;
    const podEvidence = this.#evidenceFor(asked, world);
    if (!podEvidence || (hook.mutates && isPod(asked) && !podEvidence.isExplained)) return false;
    if (!hasSameGuardedParts(podEvidence.template.spec, podSpecOf(asked)!)) return false;
    if (isReconfigured(hook, asked, this.#world.store, world.store)) return false;
    const dumped = this.#counterpartOf(asked, podEvidence);
    if (!dumped || !(isPod(asked) || hasSameLabels(dumped.metadata, asked.metadata))) return false;
    const podsMadeAt = podEvidence.pod.metadata.creationTimestamp;
    const passedAt = isPod(asked) ? podsMadeAt : (podEvidence.revision?.metadata.creationTimestamp ?? podsMadeAt);
    return this.#passedBy(podEvidence, operation, dumped).some(
      (old) => isSameHook(old, hook) && predates(old, passedAt),
    );
  }

  /** On a new pod that gets an injection which it may no longer get. `reached` are the hooks that it goes past. */
  noticeOnLapse(pod: Pod, reached: readonly Reached[], world: World): Notice | undefined {
    const [newest] = this.#livePodsOf(pod, world);
    if (!newest) return undefined;
    const valid = this.#evidenceFor(pod, world);
    const podEvidence = valid ?? this.#podEvidence(newest);
    if (podEvidence.injected.length === 0) return undefined;
    const isGone = (old: ExternalAdmitter) => old.mutates && !reached.some(({ hook }) => isSameHook(old, hook));
    const gone = this.#passedBy(podEvidence, "CREATE", podEvidence.expected).find(isGone);
    if (valid && !gone) return undefined;
    const workload = workloadOf(world.store, pod);
    const cause = valid
      ? `${refOf(gone!.source)} has changed`
      : "The labels or annotations of its template or its namespace have changed";
    return {
      kind: "unmodelled",
      id: `injection/${workload}`,
      object: workload,
      message: `Admission added ${listed(podEvidence.injected)} to the live pods of ${workload}. ${cause}, so new pods may get something else. The simulation gives them the same.`,
      impact: { effect: "change", workload },
    };
  }

  #livePodsOf(object: KubeObject, { store }: World): LivePod[] {
    const workload = workloadOf(store, object);
    const pods = this.#pods.get(workload);
    return pods ? entryOf(this.#livePods, workload, () => livePodsAmong(pods, this.#world.store)) : [];
  }

  #evidenceFor(asked: KubeObject, world: World): PodEvidence | undefined {
    const metadata = podMetadataOf(asked);
    const live = this.#livePodsOf(asked, world).find(({ template }) => hasSameMetadata(template.metadata, metadata));
    if (!live) return undefined;
    const [then, now] = [this.#world, world].map(({ store }) => namespaceNamed(store, asked.metadata.namespace!));
    return hasSameMetadata(then!.metadata, now!.metadata) ? this.#podEvidence(live) : undefined;
  }

  readonly #podEvidence = memoByIdentity((live: LivePod): PodEvidence => {
    const { pod } = live;
    const expected = live.template === pod ? pod : this.#simulate(requestedFor(live), this.#world);
    const owner = this.#world.store.get<StatefulSet>(workloadOf(this.#world.store, pod));
    const claims = owner?.kind === "StatefulSet" ? (owner.spec.volumeClaimTemplates ?? []) : [];
    const injection = injectionIn(
      pod.spec,
      expected.spec,
      claims.map(({ metadata }) => metadata.name!),
    );
    const isExplained = !differsOtherwise(pod, expected, { isDaemon: isDaemonSetPod(pod) });
    return { ...live, expected, injection, injected: placementPartsOf(injection), isExplained, passed: new Map() };
  });

  #counterpartOf(asked: KubeObject, { expected, revision }: PodEvidence): KubeObject | undefined {
    if (isPod(asked)) return expected;
    return revision?.kind === asked.kind ? revision : this.#world.store.get(refOf(asked));
  }

  #passedBy({ passed }: PodEvidence, operation: PolicyRequest["operation"], object: KubeObject): ExternalAdmitter[] {
    return entryOf(passed, `${operation} ${object.kind}`, () => {
      const request = { operation, object, oldObject: operation === "UPDATE" ? object : undefined };
      return this.#hooks.reachedBy(request, contextOf(this.#world)).map(({ hook }) => hook);
    });
  }
}
