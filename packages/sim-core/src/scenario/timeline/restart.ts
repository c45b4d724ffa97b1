// `kubectl rollout restart`, and Stakater's Reloader, which does the same when a ConfigMap or Secret changes.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import { refOf } from "../../api/ref.ts";
import type { KubeObject, Labels } from "../../api/shapes/meta.ts";
import type { PodTemplate } from "../../api/shapes/pod.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { RESTARTED_AT_ANNOTATION } from "../../api/well-known.ts";
import { workloadKindsWith } from "../../api/workload-kind.ts";
import { objectsNeededBy } from "../../controllers/kubelet/missing-objects.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { memoByIdentityAndText } from "../../support/memo.ts";
import { contentOf } from "../manifests/pod-owners.ts";
import { submit } from "./user-request.ts";

export const RESTARTABLE_KINDS = workloadKindsWith("rollsOut");

const restartedAt = memoByIdentityAndText((template: PodTemplate, timestamp) =>
  mergePatch(template, { metadata: { annotations: { [RESTARTED_AT_ANNOTATION]: timestamp } } }),
);

export function restartWorkload(world: World, workload: Deployment): void {
  const spec = { ...workload.spec, template: restartedAt(workload.spec.template, world.timestamp) };
  submit(world, { ...workload, spec });
}

function reloadsOn(workload: Deployment, source: KubeObject): boolean {
  const annotations = { ...workload.spec.template.metadata?.annotations, ...workload.metadata.annotations };
  const prefix = `${source.kind.toLowerCase()}.reloader.stakater.com`;
  if (annotations[`${prefix}/reload`]?.split(/\s*,\s*/).includes(source.metadata.name)) return true;
  const isOn = (key: string, among: Labels | undefined = annotations) => among?.[key] === "true";
  const isSearched =
    isOn("reloader.stakater.com/search") && isOn("reloader.stakater.com/match", source.metadata.annotations ?? {});
  const isAutomatic = isOn("reloader.stakater.com/auto") || isOn(`${prefix}/auto`);
  return (isAutomatic || isSearched) && objectsNeededBy(workload).includes(refOf(source));
}

/** An object that the input did not cover may have had other data. */
export function reloadOnChange(world: World, before: KubeObject | undefined, after: KubeObject | undefined): void {
  if (after?.kind !== "ConfigMap" && after?.kind !== "Secret") return;
  if (before && deepEqual(contentOf(before), contentOf(after))) return;
  const { store } = world;
  for (const workload of RESTARTABLE_KINDS.flatMap((kind) =>
    store.listIn<Deployment>(kind as "Deployment", after.metadata.namespace),
  )) {
    const ref = refOf(workload);
    if (!reloadsOn(workload, after) || store.podsOf(ref).length === 0) continue;
    const message = `${ref} has Reloader's annotation, so it is restarted when ${refOf(after)} changes.`;
    giveNotice(world, { kind: "assumption", id: `reloader/${ref}`, object: ref, message });
    restartWorkload(world, workload);
  }
}
