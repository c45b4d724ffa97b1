// What a change may well mean to do, or what only load would show, and its reviewer should still know.

import { withSpec } from "../../api/edits.ts";
import { makeRef, type Ref, refOf } from "../../api/ref.ts";
import type { HorizontalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { targetRefOf } from "../../autoscaling/targets.ts";
import { servingPods } from "../../controllers/nodes/serving.ts";
import type { Notice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { valueAt } from "../../support/json.ts";
import { counted, listed } from "../../support/phrases.ts";
import { valuesOfField } from "../../support/walk.ts";
import { newBlockers, playDisruption } from "../drill/settled-cluster.ts";
import type { Sample } from "./samples.ts";

/** A `maxReplicas` far above this stands for no limit at all. */
const MOST_REPLICAS_TRIED = 500;

const warning = (topic: string, object: Ref, message: string): Notice => ({
  kind: "warning",
  id: `${topic}/${object}`,
  object,
  message,
});

function onPeaks({ base, head }: Sample): Notice[] {
  return head.world.store.list<HorizontalPodAutoscaler>("HorizontalPodAutoscaler").flatMap((hpa) => {
    const { maxReplicas } = hpa.spec;
    if (maxReplicas <= (base.world.store.get<HorizontalPodAutoscaler>(refOf(hpa))?.spec.maxReplicas ?? 0)) return [];
    const target = targetRefOf(hpa);
    const minReplicas = Math.min(maxReplicas, MOST_REPLICAS_TRIED);
    const perform = (world: World) => void world.write(withSpec(hpa, { minReplicas }));
    const peak = { name: `peak ${target}`, kind: "peak", actions: [], rollouts: [target], nodes: [], perform };
    const end = playDisruption(head.cluster, peak);
    const [blocker] = newBlockers(head.cluster, end).filter(({ workload }) => workload === target);
    if (!blocker) return [];
    const ready = servingPods(end.simulation.world, target);
    return warning(
      "peak",
      target,
      `${target} may now scale to ${maxReplicas}, and only ${ready} can run. ${blocker.summary}`,
    );
  });
}

const onStopped = ({ base, head, revised }: Sample): Notice[] =>
  revised.flatMap((workload) => {
    const pods = servingPods(base.world, workload);
    if (pods === 0 || valueAt(head.world.store.get(workload), ["spec", "replicas"]) !== 0) return [];
    return warning("stopped", workload, `${workload} goes from ${counted(pods, "pod")} to none.`);
  });

const claimsIn = ({ store }: World): Set<string> =>
  new Set(
    store
      .list<Pod>("Pod")
      .flatMap(({ metadata, spec }) =>
        (spec.volumes ?? []).flatMap(({ persistentVolumeClaim: claim }) =>
          claim ? `${metadata.namespace}/${claim.claimName}` : [],
        ),
      ),
  );

/** As when a StatefulSet or its release is renamed. */
function onVolumesLeft({ base, head }: Sample): Notice[] {
  const [before, after] = [claimsIn(base.world), claimsIn(head.world)];
  const [left, fresh] = [[...before].filter((one) => !after.has(one)), [...after].filter((one) => !before.has(one))];
  if (left.length === 0 || fresh.length === 0) return [];
  const message = `No pod uses the claims ${listed(left)} any more. If ${listed(fresh)} take their place, the data does not move there.`;
  return [{ kind: "warning", id: "volumes/left-behind", message }];
}

/** Volumes that exist outlive their class, so only a new replica shows that it is gone. */
const onClassesLost = ({ base, head }: Sample): Notice[] =>
  head.world.store.list("StatefulSet").flatMap((set) =>
    valuesOfField(valueAt(set.spec, ["volumeClaimTemplates"]), "storageClassName")
      .map((name) => makeRef("StorageClass", undefined, String(name)))
      .filter((ref) => base.world.store.get(ref) && !head.world.store.get(ref))
      .map((ref) => warning("class", refOf(set), `${ref} is gone, so a new replica of ${refOf(set)} gets no volume.`)),
  );

export const warningsOn = (sample: Sample): Notice[] => [
  ...onPeaks(sample),
  ...onStopped(sample),
  ...onVolumesLeft(sample),
  ...onClassesLost(sample),
];
