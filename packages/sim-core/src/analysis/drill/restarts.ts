// Which workloads a drill can restart, and why not the others.

import { isActive } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { traitsOf } from "../../api/workload.ts";
import { podGroupOwners } from "../../controllers/operators/pod-group.ts";
import { topWorkloads, workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { keepsRunning } from "../../expectations/target-pods.ts";
import { compareText, valueAt } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";

export interface Restarts {
  /** Those that take a new template. */
  workloads: Workload[];
  /** Those too, and the owners of the pods that operators manage. */
  targets: Ref[];
  skipped: string[];
}

const isPaused = ({ spec }: Workload) => valueAt(spec, ["paused"]) === true;
const waitsForDeletion = ({ spec }: Workload) => valueAt(spec, ["updateStrategy", "type"]) === "OnDelete";

const skipping = (refs: readonly Ref[], why: string) =>
  refs.length > 0 ? [`restarting ${listed(refs.toSorted(compareText), refs.length)}: ${why}`] : [];

export function restartsIn(world: World): Restarts {
  const { store } = world;
  const rolling = topWorkloads(store)
    .filter((workload) => traitsOf(refOf(workload))?.rollsOut)
    .sort((a, b) => compareText(refOf(a), refOf(b)));
  const workloads = rolling.filter((workload) => !isPaused(workload));
  const operated = podGroupOwners(world).map(refOf);
  const pods = store.list<Pod>("Pod").filter((pod) => isActive(pod) && keepsRunning(pod) && !isMirrorPod(pod));
  const known = new Set([...rolling.map(refOf), ...operated]);
  const others = [...new Set(pods.map((pod) => workloadOf(store, pod)))].filter(
    (owner) => !known.has(owner) && kindOfRef(owner) !== "Pod",
  );
  return {
    workloads,
    targets: [...workloads.map(refOf), ...operated].sort(compareText),
    skipped: [
      ...skipping(rolling.filter(isPaused).map(refOf), "paused"),
      ...skipping(workloads.filter(waitsForDeletion).map(refOf), "with OnDelete, a restart replaces no pod"),
      ...skipping(others, "no controller that simsched knows rolls them out"),
    ],
  };
}
