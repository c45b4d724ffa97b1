// Creating and deleting a controller's pods, with the events that Kubernetes gives for it.

import { ownedBy, type Ref, refOf } from "../../api/ref.ts";
import { withWholeStatus } from "../../api/revised.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod, PodTemplate } from "../../api/shapes/pod.ts";
import { createObject, deleteAdmitted, deleteObject, deletionRefusal } from "../../engine/api.ts";
import type { Report } from "../../engine/event-log.ts";
import { noteRefusal } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual, deepFreeze, type JsonMap } from "../../support/json.ts";
import { type RefusedRequest, reportFailedCreate, together } from "./refusals.ts";

/** The most pods that a ReplicaSet or Job creates or deletes in one reconcile. */
export const BURST_PODS = 500;

const lastBlanks = new WeakMap<PodTemplate, Pod>();

/** The same frozen object for as long as the template and owner last, so that later stages can cache by identity. */
export function blankPod(owner: KubeObject, template: PodTemplate): Pod {
  const ownerReferences = [ownedBy(owner)];
  const { name, namespace } = owner.metadata;
  const last = lastBlanks.get(template);
  if (last && last.metadata.namespace === namespace && deepEqual(last.metadata.ownerReferences, ownerReferences)) {
    return last;
  }
  const { labels, annotations, finalizers } = template.metadata ?? {};
  const metadata = { name: "", generateName: `${name}-`, namespace, labels, annotations, ownerReferences };
  const blank = deepFreeze<Pod>({
    apiVersion: "v1",
    kind: "Pod",
    metadata: finalizers ? { ...metadata, finalizers } : metadata,
    spec: template.spec,
    status: { phase: "Pending" },
  });
  lastBlanks.set(template, blank);
  return blank;
}

export function createPod(world: World, owner: Ref, pod: Pod, requester: string): RefusedRequest | undefined {
  const answer = createObject(world, pod, requester);
  if (!answer.admitted) {
    reportFailedCreate(world, owner, answer, `Error creating: ${answer.message}`);
    return { what: "Its pod", refusal: answer };
  }
  const message = `Created pod: ${answer.object.metadata.name}`;
  world.report({ type: "Normal", reason: "SuccessfulCreate", object: owner, message });
  return undefined;
}

/** Logs the event, and puts down to it whatever `act` does. */
export function because<Result>(world: World, report: Report & { detail?: never }, act: () => Result): Result {
  const { cause } = world;
  world.cause = world.report(report);
  const result = act();
  world.cause = cause;
  return result;
}

/** Kubernetes' events on a deletion, where they are not the usual ones. */
interface DeletionWords {
  done: string;
  /** What comes before the error. */
  failed: string;
}

export function deletePod(
  world: World,
  owner: Ref,
  pod: Pod,
  requester: string,
  words?: DeletionWords,
): RefusedRequest | undefined {
  const [ref, { name }] = [refOf(pod), pod.metadata];
  const refusal = deletionRefusal(world, ref, { requester });
  if (refusal) {
    const message = `${words?.failed ?? "Error deleting"}: ${refusal.message}`;
    world.report({ type: "Warning", reason: "FailedDelete", object: owner, message });
    return { what: `The deletion of its pod ${name}`, refusal, keepsPods: true };
  }
  const message = words?.done ?? `Deleted pod: ${name}`;
  because(world, { type: "Normal", reason: "SuccessfulDelete", object: owner, message }, () =>
    deleteAdmitted(world, ref),
  );
  return undefined;
}

export function deletePods(
  world: World,
  owner: Ref,
  pods: readonly Pod[],
  requester: string,
): RefusedRequest | undefined {
  return together(pods.map((pod) => deletePod(world, owner, pod, requester)));
}

/** A history that cannot be trimmed holds nothing up, and the next reconcile tries again. */
export function deleteFromHistory(world: World, ref: Ref, requester: string): void {
  const refusal = deleteObject(world, ref, { requester });
  if (refusal) noteRefusal(world, ref, `The deletion of ${ref} from its owner's history`, refusal);
}

/** Writes the given status fields, if any of them differs. */
export function writeStatus<T extends KubeObject>(world: World, object: T, fields: NonNullable<T["status"]>): T {
  const { generation } = object.metadata;
  if (isStated(fields, object.status as JsonMap | undefined, generation)) return object;
  return world.write(
    withWholeStatus(object, Object.assign({}, object.status, fields, { observedGeneration: generation })),
  );
}

function isStated(fields: object, status: JsonMap | undefined, generation: number | undefined): boolean {
  if (!status || status.observedGeneration !== generation) return false;
  for (const key in fields) if (!deepEqual((fields as JsonMap)[key], status[key])) return false;
  return true;
}
