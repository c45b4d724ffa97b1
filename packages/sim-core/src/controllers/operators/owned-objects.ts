// Brings the objects that a resource owns in line with its rendering.

import type { Refusal } from "../../api/admission.ts";
import { controllerRefOf, ownedBy, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isWorkload } from "../../api/workload.ts";
import { createObject, deleteObject, updateObject } from "../../engine/api.ts";
import type { World } from "../../engine/world.ts";
import { edited } from "../../support/edit.ts";
import { deepEqual, isMap, valueAt } from "../../support/json.ts";
import { type RefusedRequest, reportFailedCreate, together } from "../owned/refusals.ts";
import { carriedOver } from "./carry-over.ts";
import { doubt } from "./doubts.ts";
import { meaningAt, stepsOf } from "./fields.ts";
import type { Rendering } from "./rendering.ts";

type Wanted = Rendering["objects"][number];

/** By object: the rendering that it was last brought in line with. */
export type Applied = Record<Ref, { object: KubeObject; prune: boolean }>;

export interface Owner {
  resource: KubeObject;
  requester: string;
}

export const asApplied = (objects: readonly Wanted[]): Applied =>
  Object.fromEntries(objects.map(({ object, rule: { prune } }) => [refOf(object), { object, prune }]));

/** A template says `ownerReferences: []` for what outlives the resource. */
export const withOwner = <T extends KubeObject>(object: T, owner: KubeObject): T => ({
  ...object,
  metadata: { ownerReferences: [ownedBy(owner)], ...object.metadata },
});

const withoutFields = (object: KubeObject, paths: readonly string[]) =>
  edited(object, (draft) => {
    for (const steps of paths.map(stepsOf)) {
      const parent = valueAt(draft, steps.slice(0, -1));
      if (isMap(parent)) delete parent[steps.at(-1)!];
    }
  });

export function createOwned(world: World, { resource, requester }: Owner, object: KubeObject): Refusal | undefined {
  const answer = createObject(world, withOwner(object, resource), requester);
  if (answer.admitted) return undefined;
  reportFailedCreate(world, refOf(resource), answer, `Error creating ${refOf(object)}: ${answer.message}`);
  return answer;
}

/** The garbage collector then deletes all the old pods at once. */
function recreate(world: World, owner: Owner, object: KubeObject): Refusal | undefined {
  return deleteObject(world, refOf(object), { requester: owner.requester }) ?? createOwned(world, owner, object);
}

/** The resource had it made before the run, but the input does not show it. */
function applyUnseen(world: World, owner: Owner, object: KubeObject): Refusal | undefined {
  if (object.kind === "PodDisruptionBudget") return createOwned(world, owner, object);
  const resource = refOf(owner.resource);
  const message = `The change to ${resource} changes ${refOf(object)}, which the input lacks.`;
  doubt(world, resource, message, [{ effect: isWorkload(object) ? "any" : "add" }]);
  return undefined;
}

function apply(
  world: World,
  owner: Owner,
  { object, rule }: Wanted,
  last: KubeObject | undefined,
): Refusal | undefined {
  const [was, is] = [last && withoutFields(last, rule.neverUpdates), withoutFields(object, rule.neverUpdates)];
  if (deepEqual(was, is)) return undefined;
  const live = world.store.get(refOf(object));
  if (!live) return last ? applyUnseen(world, owner, object) : createOwned(world, owner, object);
  const updated = carriedOver(live, was, is);
  if (last && meaningAt(last, rule.recreatesOn) !== meaningAt(object, rule.recreatesOn)) {
    const { status: _, ...manifest } = updated;
    return recreate(world, owner, manifest);
  }
  const answer = updateObject(world, updated, owner.requester);
  return answer.admitted ? undefined : answer;
}

function prune(world: World, { resource, requester }: Owner, ref: Ref): Refusal | undefined {
  const live = world.store.get(ref);
  const isOurs = live && (controllerRefOf(live) ?? refOf(resource)) === refOf(resource);
  return isOurs ? deleteObject(world, ref, { requester }) : undefined;
}

/** What is refused keeps its old entry, and so is tried again. */
export function applyObjects(world: World, owner: Owner, wanted: readonly Wanted[], before: Applied) {
  const applied = asApplied(wanted);
  const refused: RefusedRequest[] = [];
  function conclude(ref: Ref, refusal: Refusal | undefined): void {
    if (!refusal) return;
    refused.push({ what: `Its ${ref}`, refusal });
    if (before[ref]) applied[ref] = before[ref];
    else delete applied[ref];
  }
  for (const [ref, last] of Object.entries(before))
    if (!applied[ref] && last.prune) conclude(ref, prune(world, owner, ref));
  for (const entry of wanted) {
    const ref = refOf(entry.object);
    conclude(ref, apply(world, owner, entry, before[ref]?.object));
  }
  return { applied, refused: together(refused) };
}
