// Nothing runs in a simulated pod, so the timeline says how busy a workload is.
import * as z from "zod";
import { quantityField, refField } from "../../api/field-schemas.ts";
import { milliValue } from "../../api/quantity.ts";
import { kindOfRef, type Ref } from "../../api/ref.ts";
import { SCALABLE_KINDS, type Scalable } from "../../api/scale.ts";
import type { HorizontalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import { forKinds } from "../../api/workload-kind.ts";
import { defineAction } from "../../engine/action.ts";
import type { Change, Component, Watches } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { compareText, own } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import { autoscalersOf } from "../targets.ts";
import { HPA, metricsOf } from "./metrics.ts";

export const HPA_LOOP = "horizontal-pod-autoscaler";
export const KEDA_LOOP = "keda";
const LOAD_READERS = [HPA_LOOP, KEDA_LOOP];

export interface LoadReader extends Component {
  /** The workload's load or count has changed. */
  reconsider(world: World, target: Ref): void;
}

export function replicaWatches(reconsider: LoadReader["reconsider"]): Watches<World> {
  const watch = ({ ref, before, after }: Change<Scalable>, world: World) => {
    if (after && before?.spec.replicas !== after.spec.replicas) reconsider(world, ref);
  };
  return forKinds(SCALABLE_KINDS, watch);
}

export function noticeNoLoad(world: World, target: Ref): void {
  const message = `Some autoscalers have no metrics, starting with that of ${target}. Each keeps its replica count, within its minimum and maximum, until a load action in the timeline gives the metrics. With only some of them, it does not scale down.`;
  giveNotice(world, { kind: "assumption", id: "hpa/no-load", message, object: target });
}

/** By workload: the total of each metric over all its pods, in thousandths. */
const loads = new Table<{ name: string; totalMilli: number }[]>("loads");

export const hasLoad = (world: World, target: Ref): boolean => loads.get(world, target) !== undefined;

export const loadedTargets = (world: World): Ref[] =>
  loads
    .rows(world)
    .map(([target]) => target)
    .sort();

export const loadOf = (world: World, target: Ref, metric: string): number | undefined =>
  loads.get(world, target)?.find(({ name }) => name === metric)?.totalMilli;

const schema = z
  .strictObject({
    target: refField.refine(
      (ref) => SCALABLE_KINDS.includes(kindOfRef(ref)),
      `this cannot be scaled\nName the workload, which is one of: ${SCALABLE_KINDS.join(", ")}.`,
    ),
    cpu: quantityField.optional().describe("What all its pods use together."),
    memory: quantityField.optional().describe("What all its pods use together."),
    metrics: z.record(z.string(), quantityField).optional().describe("By metric name, or KEDA trigger name or type."),
  })
  .transform(({ target, cpu, memory, metrics }) => ({
    target,
    totals: { ...metrics, ...(cpu && { cpu }), ...(memory && { memory }) } as Record<string, string>,
  }))
  .refine(({ totals }) => Object.keys(totals).length > 0, "this gives no load\nAdd cpu, memory or metrics.");

function warnIfUnread(world: World, target: Ref, totals: Record<string, string>): void {
  const hpas = autoscalersOf<HorizontalPodAutoscaler>(world, HPA, target);
  const read = hpas.flatMap(metricsOf).map(({ name }) => name);
  if (read.length === 0 || read.some((name) => own(totals, name))) return;
  const message = `The load on ${target} gives ${listed(Object.keys(totals))}, but its autoscaler reads ${listed(read)}.`;
  giveNotice(world, { kind: "warning", id: `load/${target}`, message, object: target });
}

export const loadAction = defineAction({
  schema,
  describe: ({ target, totals }) =>
    `load on ${target}: ${listed(Object.entries(totals).map(([name, total]) => `${name} ${total}`))}`,
  perform({ target, totals }, world) {
    const kept = loads.get(world, target)?.filter(({ name }) => own(totals, name) === undefined) ?? [];
    const given = Object.entries(totals).map(([name, total]) => ({ name, totalMilli: milliValue(total) }));
    loads.set(
      world,
      target,
      [...kept, ...given].sort((a, b) => compareText(a.name, b.name)),
    );
    warnIfUnread(world, target, totals);
    for (const loop of LOAD_READERS) (world.wiring.component(loop) as LoadReader).reconsider(world, target);
  },
});
