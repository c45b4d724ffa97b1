// Which synchronized objects were generated for which job, so that they can be kept in step and removed.

import type { Ref } from "../../../api/ref.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";

/** One rule and one trigger. */
export interface Job {
  trigger: Ref;
  policy: Ref;
  rule: string;
}

export interface GeneratedObjects {
  ref: Ref;
  source?: Ref;
  /** It stays when its rule goes. */
  outlivesRule: boolean;
}

export const keyOfJob = ({ trigger, policy, rule }: Job): string => `${trigger} ${policy} ${rule}`;

export function jobOfKey(key: string): Job {
  const [trigger = "", policy = "", ...rule] = key.split(" ");
  return { trigger, policy, rule: rule.join(" ") };
}

const generatedObjects = new Table<GeneratedObjects[]>("kyverno-offspring");
/** The job that keeps each generated object. */
const generatingJobs = new Table<string>("kyverno-keepers");
const cloneSources = new Table<true>("kyverno-clone-sources");

export const generatedObjectsOf = (world: World, key: string): GeneratedObjects[] =>
  generatedObjects.get(world, key) ?? [];

export function setGeneratedObjects(world: World, key: string, kept: GeneratedObjects[]): void {
  for (const { ref } of generatedObjectsOf(world, key)) generatingJobs.delete(world, ref);
  for (const { ref, source } of kept) {
    generatingJobs.set(world, ref, key);
    if (source) cloneSources.set(world, source, true);
  }
  if (kept.length > 0) generatedObjects.set(world, key, kept);
  else generatedObjects.delete(world, key);
}

const jobsWhere = (world: World, test: (key: string, kept: GeneratedObjects[]) => boolean) =>
  generatedObjects
    .rows(world)
    .flatMap(([key, kept]) => (test(key, kept) ? [key] : []))
    .sort();

export const jobsOfPolicy = (world: World, policy: Ref): string[] =>
  jobsWhere(world, (key) => jobOfKey(key).policy === policy);

/** The jobs that generated the object, or that clone it. */
export function jobsTouching(world: World, ref: Ref): string[] {
  const keeper = generatingJobs.get(world, ref);
  const cloning = cloneSources.get(world, ref)
    ? jobsWhere(world, (_, kept) => kept.some(({ source }) => source === ref))
    : [];
  return keeper ? [keeper, ...cloning] : cloning;
}
