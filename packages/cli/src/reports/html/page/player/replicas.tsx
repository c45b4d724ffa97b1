// Ready replicas over time, a strip for each workload.
import { kindOfRef, latest, nameOfRef, valueAtTime, varies, type WorkloadTrack } from "@simsched/core/internal";
import { useMemo } from "preact/hooks";
import { AbsentRow } from "./absent-row.tsx";
import type { Axis } from "./axis.ts";
import { TimeChart } from "./time-chart.tsx";
import { usePaging } from "./use-paging.tsx";
import { matches, merged, type View } from "./view.ts";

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
  const { playback, sides, filter } = view;
  const refsOf = (isWanted: (workload: WorkloadTrack) => boolean) =>
    merged(sides.map(({ workloads }) => workloads.filter(isWanted).map(({ ref }) => ref)));
  // A rollout that stalls changes no count of Ready pods.
  const disturbed = useMemo(
    () =>
      new Set(sides.flatMap(({ pods }) => pods.filter(({ isSteady }) => !isSteady).map(({ workload }) => workload))),
    [sides],
  );
  const ofNote = [
    ...refsOf(({ ref }) => sides.some(({ workload }) => workload === ref)),
    ...refsOf((workload) => isOfNote(workload) || disturbed.has(workload.ref)),
  ].filter((ref) => matches(filter, ref));
  const wanted = [...new Set([...ofNote, ...refsOf(({ ref }) => matches(filter, ref))])];
  const pageSize = filter ? PAGE_SIZE : Math.max(1, Math.min(PAGE_SIZE, new Set(ofNote).size));
  const { shown, more } = usePaging(wanted, pageSize, "workloads");
  if (shown.length === 0) return <p class="empty">No workload matches.</p>;
  return (
    <>
      <TimeChart view={view}>
        {shown.map((ref) => {
          const workload = playback.workloads.find((own) => own.ref === ref);
          return workload ? (
            <Strip key={ref} workload={workload} view={view} />
          ) : (
            <AbsentRow key={ref} name={nameOfRef(ref)} />
          );
        })}
      </TimeChart>
      {more}
    </>
  );
}
