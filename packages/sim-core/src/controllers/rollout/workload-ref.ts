// A Rollout that takes its pod template from a Deployment. Argo looks it up each time; here it is copied in.

import { withSpec } from "../../api/edits.ts";
import { mergePatch } from "../../api/patches/merge-patch.ts";
import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { RESTARTED_AT_ANNOTATION } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";

const NAME = "rollout-workload-ref";

export const sourceOf = ({ spec: { workloadRef }, metadata }: Rollout): Ref | undefined =>
  workloadRef && makeRef(workloadRef.kind ?? "Deployment", metadata.namespace, workloadRef.name);

/** A restart of the Rollout itself stays in force until a later one of the source. */
export function withTemplateOf(source: Deployment | undefined, rollout: Rollout): Rollout {
  if (!source?.spec?.template) return rollout;
  const [own, its] = [rollout, source].map(
    ({ spec }) => spec.template.metadata?.annotations?.[RESTARTED_AT_ANNOTATION],
  );
  const restart = own && own > (its ?? "") ? { metadata: { annotations: { [RESTARTED_AT_ANNOTATION]: own } } } : {};
  const spec = {
    template: mergePatch(source.spec.template, restart),
    selector: rollout.spec.selector ?? source.spec.selector,
  };
  return deepEqual({ ...rollout.spec, ...spec }, rollout.spec) ? rollout : withSpec(rollout, spec);
}

function resolve(ref: Ref, world: World): void {
  const rollout = world.store.get<Rollout>(ref);
  const sourceRef = rollout && sourceOf(rollout);
  if (!rollout || !sourceRef) return;
  const resolved = withTemplateOf(world.store.get<Deployment>(sourceRef), rollout);
  if (resolved !== rollout) world.write(resolved);
  if (sourceRef.startsWith("Deployment/")) return;
  const message = `${ref} takes its template from ${sourceRef}. Only a Deployment is followed.`;
  const impact = { effect: "change", workload: ref } as const;
  giveNotice(world, { kind: "unmodelled", id: `rollout/${ref}`, object: ref, message, impact });
}

export const workloadRefResolver: Component = {
  name: NAME,
  immediate: true,
  activatedBy: "Rollout",
  watches: {
    Rollout({ ref, before, after }: Change<Rollout>, world) {
      if (after?.spec.workloadRef && before?.spec !== after.spec) world.wake(NAME, ref);
    },
    Deployment({ ref, before, after }: Change<Deployment>, world) {
      if (!after || before?.spec.template === after.spec.template) return;
      for (const rollout of world.store.listIn<Rollout>("Rollout", after.metadata.namespace))
        if (sourceOf(rollout) === ref) world.wake(NAME, refOf(rollout));
    },
  },
  step: resolve,
};
