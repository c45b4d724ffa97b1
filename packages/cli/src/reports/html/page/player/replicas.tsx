// Ready replicas over time, a strip for each workload.
import {
  countOf,
  kindOfRef,
  latest,
  nameOfRef,
  valueAtTime,
  varies,
  type WorkloadTrack,
} from "@simsched/core/internal";
import { useMemo } from "preact/hooks";
import type { Axis } from "./axis.ts";
import { TimeChart } from "./time-chart.tsx";
import { usePaging } from "./use-paging.tsx";
import { matches, type View } from "./view.ts";

const PAGE_SIZE = 8;

function outlinesOf({ replicas }: WorkloadTrack, axis: Axis) {
  const most = Math.max(1, ...replicas.map(([, { ready, desired }]) => Math.max(ready, desired)));
  const spans = axis.spansOf(replicas);
  const polygonOf = (count: "ready" | "desired") => {
    const top = spans.flatMap(({ left, width, value }) =>
      [left, left + width].map((x) => `${x}% ${100 - (100 * value[count]) / most}%`),
    );
    return { clipPath: `polygon(${[`${spans[0]?.left ?? 100}% 100%`, ...top, "100% 100%"].join(",")})` };
  };
  return { ready: polygonOf("ready"), desired: polygonOf("desired") };
}

function Strip({ workload, view: { axis, atMs } }: { workload: WorkloadTrack; view: View }) {
  const outlines = useMemo(() => outlinesOf(workload, axis), [workload, axis]);
  const { ready, desired } = valueAtTime(workload.replicas, atMs) ?? { ready: 0, desired: 0 };
  return (
    <div class="row strip">
      <div class="label" title={workload.ref}>
        <strong>{nameOfRef(workload.ref)}</strong>
        <span>
          <span class={ready < desired ? "short" : undefined}>
            {ready} of {desired} Ready
          </span>{" "}
          <span class="muted kind">{kindOfRef(workload.ref)}</span>
        </span>
      </div>
      <div class="track">
        <div class="area missing" style={outlines.desired} />
        <div class="area serving" style={outlines.ready} />
      </div>
    </div>
  );
}

const isOfNote = ({ replicas }: WorkloadTrack) =>
  varies(replicas) || latest(replicas)!.ready < latest(replicas)!.desired;

export function Replicas({ view }: { view: View }) {
  const { playback, filter } = view;
  const wanted = playback.workloads.filter(({ ref }) => matches(filter, ref));
  const pageSize = filter ? PAGE_SIZE : Math.max(1, Math.min(PAGE_SIZE, countOf(wanted, isOfNote)));
  const { shown, more } = usePaging(wanted, pageSize, "workloads");
  if (shown.length === 0) return <p class="empty">No workload matches.</p>;
  return (
    <>
      <TimeChart view={view}>
        {shown.map((workload) => (
          <Strip key={workload.ref} workload={workload} view={view} />
        ))}
      </TimeChart>
      {more}
    </>
  );
}
