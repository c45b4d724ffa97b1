// Reports the unmodelled fields on which a run depends: those of the pods that it starts, of their storage, and of
// the Jobs that it plays. A field of something that only goes on running costs no pass.

import type { Features } from "../api/features.ts";
import { type FoundField, unmodelledFieldsIn } from "../api/fields/find-unmodelled.ts";
import { isActive, isServing } from "../api/pod/state.ts";
import { type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../api/shapes/storage.ts";
import type { Job } from "../api/shapes/workloads.ts";
import { claimRefsOf, storageClassNameOf } from "../api/storage/claims.ts";
import { driverOf } from "../api/storage/drivers.ts";
import { isPod } from "../api/workload.ts";
import type { Change, Component } from "../engine/component.ts";
import { giveNotice } from "../engine/notices.ts";
import { workloadOf } from "../engine/ownership.ts";
import type { World } from "../engine/world.ts";
import { canonicalJson, valueAt } from "../support/json.ts";
import { once } from "../support/memo.ts";
import { isJobFinished } from "./job/job-state.ts";

/** A claim and its class matter only if the run has to give it a volume. */
function storageOf({ store }: World, ref: Ref, alreadyBound: ReadonlySet<Ref>): KubeObject[] {
  const claim = store.get<PersistentVolumeClaim>(ref);
  if (!claim) return [];
  const volume = store.get(`PersistentVolume/${claim.spec.volumeName}`);
  const storageClass = store.get(`StorageClass/${storageClassNameOf(claim)}`);
  const driver = valueAt(volume, ["spec", "csi", "driver"]) ?? valueAt(storageClass, ["provisioner"]);
  const parts = [
    store.get(`CSIDriver/${driverOf(String(driver))}`),
    volume,
    ...(alreadyBound.has(ref) ? [] : [claim, storageClass]),
  ];
  return parts.filter((part) => part !== undefined);
}

const keyOf = ({ field, value }: FoundField) => `${field} ${canonicalJson(value)}`;

/** What the Ready pods and their volumes set. */
function provenAmong(existing: readonly KubeObject[], features: Features): Set<string> {
  const ready = existing.filter(isPod).filter(isServing);
  const claims = new Set(ready.flatMap(claimRefsOf));
  const bound = new Set(
    existing.filter((object) => claims.has(refOf(object))).map((claim) => valueAt(claim, ["spec", "volumeName"])),
  );
  const volumes = existing.filter(({ kind, metadata }) => kind === "PersistentVolume" && bound.has(metadata.name));
  return new Set([...ready, ...volumes].flatMap((object) => unmodelledFieldsIn(object, features)).map(keyOf));
}

/** `existing` are the objects that are there before the run. */
export function unmodelledFieldWatcher(existing: readonly KubeObject[], features: Features): Component {
  const proven = once(() => provenAmong(existing, features));
  const bound = once(() => new Set(existing.filter((object) => valueAt(object, ["spec", "volumeName"])).map(refOf)));
  const fieldsIn = (object: KubeObject) =>
    unmodelledFieldsIn(object, features).filter((found) => !found.isProvenByReadyPod || !proven().has(keyOf(found)));

  /** `holder` has the fields, and `user` depends on them. */
  function report(world: World, user: KubeObject, holder: KubeObject, fields = fieldsIn(holder)): void {
    for (const { field, effect, consequence, takesRoom, id = `field/${field}` } of fields) {
      const workload = isPod(user) ? workloadOf(world.store, user) : refOf(user);
      const object = holder === user ? workload : refOf(holder);
      const impact = { effect, workload: takesRoom ? undefined : workload };
      giveNotice(world, {
        kind: "unmodelled",
        id,
        object,
        message: `${object} sets ${field}, ${consequence}.`,
        impact,
      });
    }
  }

  function checkPod(world: World, pod: Pod): void {
    if (world.isLoading && pod.status.phase === "Running") {
      report(
        world,
        pod,
        pod,
        unmodelledFieldsIn(pod, features).filter(({ takesRoom }) => takesRoom),
      );
    } else {
      for (const holder of [pod, ...claimRefsOf(pod).flatMap((claim) => storageOf(world, claim, bound()))])
        report(world, pod, holder);
    }
  }

  /** A pod may come before its claim. */
  function checkClaim(world: World, ref: Ref, { metadata }: KubeObject): void {
    for (const holder of storageOf(world, ref, bound()).filter((part) => fieldsIn(part).length > 0)) {
      for (const pod of world.store.listIn<Pod>("Pod", metadata.namespace))
        if (isActive(pod) && claimRefsOf(pod).includes(ref)) report(world, pod, holder);
    }
  }

  return {
    name: "unmodelled-fields",
    watches: {
      Pod({ before, after }: Change<Pod>, world) {
        if (!before && after && isActive(after)) world.withoutFootprint(() => checkPod(world, after));
      },
      PersistentVolumeClaim({ ref, before, after }: Change<PersistentVolumeClaim>, world) {
        if (!before && after && !world.isLoading) world.withoutFootprint(() => checkClaim(world, ref, after));
      },
      Job({ before, after }: Change<Job>, world) {
        if (after && before?.spec !== after.spec && !isJobFinished(after)) report(world, after, after);
      },
    },
  };
}
