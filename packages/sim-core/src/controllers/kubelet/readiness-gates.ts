// Readiness gates are set by controllers that are not simulated. A dump shows which ones a workload's pods get past.

import { hasCondition } from "../../api/conditions.ts";
import { isActive } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import { controllerRefOf, kindOfRef, refOf } from "../../api/ref.ts";
import { hasLabels } from "../../api/selector.ts";
import type { Service } from "../../api/shapes/cluster.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import type { Pod, PodTemplate, TemplateMeta } from "../../api/shapes/pod.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { type StoreReader, storeOf } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { canonicalJson } from "../../support/json.ts";
import { type ControllerRevision, revisionHashOf, revisionOfPod } from "../owned/revisions.ts";

/** These differ between revisions or runs, and mean nothing to whoever sets a gate. */
const INCIDENTAL =
  /^(?:pod-template-hash|kubectl\.kubernetes\.io\/restartedAt|simsched\/.*|(?:batch\.kubernetes\.io\/)?(?:job-name|controller-uid))$/;

const gatesOf = ({ spec }: Pod): string[] => spec.readinessGates?.map(({ conditionType }) => conditionType) ?? [];

export const unpassedGatesOf = (pod: Pod): string[] => gatesOf(pod).filter((gate) => !hasCondition(pod, gate));

/** Without what admission added to the pod, where its template is known. */
function templateMetaOf(store: StoreReader, pod: Pod): TemplateMeta {
  const ownerRef = controllerRefOf(pod);
  const owner = ownerRef && store.get(ownerRef);
  if (!owner || !isWorkload(owner)) return pod.metadata;
  const revisions = revisionOfPod(pod) ? store.childrenOf<ControllerRevision>(ownerRef, "ControllerRevision") : [];
  const revision = revisions.find((one) => revisionHashOf(one) === revisionOfPod(pod));
  return (revision?.data.spec ?? (owner.spec as { template?: PodTemplate })).template?.metadata ?? {};
}

/** Equal for pods of one workload that a gate's controller cannot tell apart. */
function keyOf(store: StoreReader, pod: Pod, gate: string): string {
  const { labels, annotations } = templateMetaOf(store, pod);
  const meaningful = (map: Labels = {}) =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !INCIDENTAL.test(key)));
  return canonicalJson([workloadOf(store, pod), gate, meaningful(labels), meaningful(annotations)]);
}

const selects = (service: Service | undefined, pod: Pod) =>
  service?.spec?.selector !== undefined && hasLabels(service.spec.selector, pod.metadata.labels);

/** What has a controller set a gate: the pod's Services, and an object that the gate names, as a TargetGroupBinding. */
function sourcesOf(store: StoreReader, pod: Pod, gate: string): Ref[] {
  const { namespace } = pod.metadata;
  const services = store.listIn<Service>("Service", namespace).filter((service) => selects(service, pod));
  return [...services, store.find("TargetGroupBinding", namespace, gate.split("/").at(-1)!) ?? []].flat().map(refOf);
}

function passedIn(objects: readonly KubeObject[]): Map<string, Ref[]> {
  const store = storeOf(objects);
  const passed = new Map<string, Ref[]>();
  for (const pod of objects.filter(isPod).filter(isActive)) {
    for (const gate of gatesOf(pod).filter((one) => hasCondition(pod, one)))
      entryOf(passed, keyOf(store, pod, gate), () => sourcesOf(store, pod, gate));
  }
  return passed;
}

export class ReadinessGates {
  readonly #dump: () => readonly KubeObject[];
  #passed: Map<string, Ref[]> | undefined;

  /** `dump` gives the cluster as it was found, before any patch. */
  constructor(dump: () => readonly KubeObject[]) {
    this.#dump = dump;
  }

  /** A pod that the run starts passes its gates at once. That is doubted unless the dump shows its like passing them. */
  doubt(world: World, pod: Pod): void {
    for (const gate of gatesOf(pod)) {
      this.#passed ??= passedIn(this.#dump());
      const { store } = world;
      const [key, workload] = world.withoutFootprint(() => [keyOf(store, pod, gate), workloadOf(store, pod)] as const);
      const remains = (ref: Ref) => (kindOfRef(ref) === "Service" ? selects(store.get(ref), pod) : store.get(ref));
      if (this.#passed.get(key)?.every(remains)) continue;
      giveNotice(world, {
        kind: "unmodelled",
        id: `gate/${gate}`,
        object: workload,
        impact: { effect: "delay", workload },
        message: `The pods of ${workload} are not Ready until a controller sets their readiness gate ${gate}, and no running pod with the same labels, annotations and Services shows that one will. The simulation passes the gate at once.`,
      });
    }
  }
}
