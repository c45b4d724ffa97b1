// What a model cannot vouch for.

import { type Ref, refOf } from "../../api/ref.ts";
import { unknownFields } from "../../api/schema.ts";
import { isWorkload } from "../../api/workload.ts";
import { giveNotice, type Impact } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { formatPath } from "../../support/input-error.ts";
import type { Rendering } from "./rendering.ts";

export const podOwnerOf = (resource: Ref, { pods }: Rendering): Ref => (pods?.owner ? refOf(pods.owner) : resource);

export const workloadsOf = (resource: Ref, rendering: Rendering): Ref[] => [
  podOwnerOf(resource, rendering),
  ...rendering.objects.flatMap(({ object }) => (isWorkload(object) ? refOf(object) : [])),
];

/** A misspelt field inside a part that the model copies whole, such as `resources`. */
export function strayFieldsOf({ objects, pods }: Rendering): string[] {
  const first = pods?.member(`${pods.namePrefix}${pods.firstOrdinal}`);
  const made = [...objects.map(({ object }) => object), ...(first ? [first.pod, ...first.claims] : [])];
  return made.flatMap((object) => unknownFields(object).map(({ path }) => `${formatPath(path)} of ${refOf(object)}`));
}

export function doubt(world: World, resource: Ref, message: string, impacts: readonly Impact[]): void {
  for (const impact of impacts)
    giveNotice(world, { kind: "unmodelled", id: `resource/${resource}`, object: resource, message, impact });
}

/** The resource's own workloads could fare better or worse, and others only worse. */
export function doubtChange(world: World, resource: Ref, rendering: Rendering, message: string): void {
  const own = workloadsOf(resource, rendering).map((workload): Impact => ({ effect: "change", workload }));
  doubt(world, resource, message, [...own, { effect: "add" }]);
}

/** It was so before the run, and matters only if the resource's pods move. */
export function doubtAsFound(world: World, resource: Ref, workloads: readonly Ref[], message: string): void {
  const impacts = workloads.map((workload): Impact => ({ effect: "change", workload, preexisting: true }));
  doubt(world, resource, message, impacts);
}
