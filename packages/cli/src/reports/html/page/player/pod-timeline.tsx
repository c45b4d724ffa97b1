// Pods across nodes, over time.
import { INPUT_MS, type NodePhase, type NodeTrack, nameOfRef } from "@simsched/core/internal";
import { useMemo } from "preact/hooks";
import { AbsentRow } from "./absent-row.tsx";
import { type Axis, momentLabel, placed } from "./axis.ts";
import { type Bar, type LaneRow, laneRows } from "./lanes.ts";
import { TimeChart } from "./time-chart.tsx";
import { usePaging } from "./use-paging.tsx";
import { useRovingFocus } from "./use-roving-focus.ts";
import { byName, describeEviction, keyOfPod, merged, NODE_WORDS, POD_WORDS, type View } from "./view.ts";

const ROWS_IN_A_PAGE = 16;
const LANES_IN_A_PAGE = 8;

function PodBar({ bar, view }: { bar: Bar; view: View }) {
  const { pod, spans, left, width } = bar;
  const history = pod.phases.map(([atMs, phase]) => `${POD_WORDS[phase]} at ${momentLabel(atMs)}`).join(", ");
  const isOnNode = spans.at(-1)!.value !== "pending";
  const eviction = isOnNode ? describeEviction(pod) : undefined;
  const remark =
    eviction ?? (pod.replaces && pod.replaces !== pod.ref ? `replaces ${nameOfRef(pod.replaces)}` : undefined);
  const description = `${nameOfRef(pod.ref)}${pod.node ? ` on ${pod.node}` : ""}: ${history}${remark ? `; ${remark}` : ""}`;
  return (
    <button
      type="button"
      data-pod
      tabIndex={-1}
      class={pod.isSteady ? "pod steady" : eviction ? "pod was-evicted" : "pod"}
      style={placed(bar)}
      title={description}
      aria-label={description}
      aria-pressed={view.selected === pod}
      onClick={() => view.select(pod)}
    >
      {spans.map((span) => (
        <i
          key={span.left}
          class={span.value}
          style={placed({ left: (100 * (span.left - left)) / width, width: (100 * span.width) / width })}
        />
      ))}
      <span class="name">
        {nameOfRef(pod.ref)}
        {remark && <em> {remark}</em>}
      </span>
    </button>
  );
}

function NodeBands({ node: { phases }, axis }: { node: NodeTrack; axis: Axis }) {
  const spans = axis.spansOf<NodePhase>(phases[0]?.[0] === INPUT_MS ? phases : [[INPUT_MS, "gone"], ...phases]);
  const troubled = spans.filter(({ value }) => value !== "ready");
  if (troubled.length === 0) return null;
  return (
    <div class="bands">
      {troubled.map((span) => (
        <span key={span.left} class={`band ${span.value}`} style={placed(span)} title={NODE_WORDS[span.value]}>
          {NODE_WORDS[span.value]}
        </span>
      ))}
    </div>
  );
}

function Row({ row: { node, lanes, steadyHidden }, view }: { row: LaneRow; view: View }) {
  const { shown, more } = usePaging(lanes, LANES_IN_A_PAGE, "lanes", `lanes of ${node?.name}`);
  const about = [node?.zone && `zone ${node.zone}`, steadyHidden > 0 && `+${steadyHidden} untouched`]
    .filter(Boolean)
    .join(" · ");
  return (
    <div class="row" data-row>
      <div class="label" title={node?.name}>
        <strong>{node?.name ?? <em>no node</em>}</strong>
        {about && <span class="muted">{about}</span>}
      </div>
      <div class="track">
        {node && <NodeBands node={node} axis={view.axis} />}
        {shown.map((lane, at) => (
          <div key={at} class="lane">
            {lane.map((bar) => (
              <PodBar key={keyOfPod(bar.pod)} bar={bar} view={view} />
            ))}
          </div>
        ))}
        {more}
      </div>
    </div>
  );
}

export function PodTimeline({ view }: { view: View }) {
  const { playback, sides, axis, filter, showsSteady } = view;
  const { names, rows } = useMemo(() => {
    const bySide = sides.map((side) => laneRows(side, axis, filter, showsSteady));
    const names = merged(bySide.map((rows) => [...rows].filter(([, row]) => row.isOfNote).map(([name]) => name)));
    return { names, rows: bySide[sides.indexOf(playback)]! };
  }, [playback, sides, axis, filter, showsSteady]);
  const { shown, more } = usePaging(names, ROWS_IN_A_PAGE, "rows");
  return (
    <div {...useRovingFocus()}>
      {names.length === 0 ? (
        <p class="empty">No pod {filter ? "matches" : "changes"}.</p>
      ) : (
        <TimeChart view={view}>
          {shown.sort(byName).map((name) => {
            const row = rows.get(name);
            return row ? <Row key={name} row={row} view={view} /> : <AbsentRow key={name} name={name} />;
          })}
        </TimeChart>
      )}
      {more}
    </div>
  );
}
