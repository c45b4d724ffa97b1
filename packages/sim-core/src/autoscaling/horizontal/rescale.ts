import type { Refusal } from "../../api/admission.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Scalable } from "../../api/scale.ts";
import { every, standRefused } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";

interface Rescale {
  loop: string;
  periodMs: number;
  autoscaler: Ref;
  workload: Scalable;
  replicas: number;
}

/** The autoscaler asks again at each turn of its loop, for as long as it wants that count. */
export function retryRescale(
  world: World,
  { loop, periodMs, autoscaler, workload, replicas }: Rescale,
  refusal: Refusal,
): void {
  const what = `Scaling it to ${replicas}, as ${autoscaler} asks,`;
  standRefused(world, loop, autoscaler, { what, refusal, subject: refOf(workload) }, every(periodMs));
}
