// One variant, or two side by side on one time axis.
import type { Playback } from "@simsched/core/internal";
import type { ComponentType } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Axis, momentAt, momentLabel } from "./axis.ts";
import { Legend, TimeSlider, VariantChoice } from "./controls.tsx";
import { Inspector, type Selection } from "./inspector.tsx";
import { NodeBars } from "./node-bars.tsx";
import { PodTimeline } from "./pod-timeline.tsx";
import { Replicas } from "./replicas.tsx";
import { Story } from "./story.tsx";
import { POD_WORDS, type View } from "./view.ts";

/** In a cluster with no more pods than this, all are drawn from the start. */
const FEW_PODS = 24;
const MOMENTS_WHEN_ZOOMED = 30;
const MOST_MOMENTS_UNZOOMED = 200;

const { pending, unready, ready, terminating } = POD_WORDS;
const POD_LEGEND = { pending, unready, ready, terminating, steady: "Ready and untouched" };
const REPLICA_LEGEND = { serving: "Ready", missing: "wanted, but not Ready" };

interface PanelProps {
  title: string;
  legend?: Record<string, string>;
  Chart: ComponentType<{ view: View }>;
  views: View[];
}

const Panel = ({ title, legend, Chart, views }: PanelProps) => (
  <section class="panel" aria-label={title.replace(/ at \S+$/, "")}>
    <div class="panel-head">
      <h3>{title}</h3>
      {legend && <Legend items={legend} />}
    </div>
    <div class="sides">
      {views.map((view) => (
        <div key={view.playback.variant} class="card side">
          {views.length > 1 && <h4>{view.playback.variant}</h4>}
          <Chart view={view} />
        </div>
      ))}
    </div>
  </section>
);

export function Player({ playbacks }: { playbacks: Playback[] }) {
  const [first, setFirst] = useState(playbacks[0]!);
  const [second, setSecond] = useState<Playback | undefined>(undefined);
  const [soughtMs, seek] = useState(Number.POSITIVE_INFINITY);
  const [filter, setFilter] = useState("");
  const [showsSteady, setShowsSteady] = useState(first.pods.length <= FEW_PODS);
  const [isZoomed, setZoomed] = useState(first.momentsMs.length > MOST_MOMENTS_UNZOOMED);
  const [selection, setSelection] = useState<Selection | undefined>(undefined);

  const shown = useMemo(() => (second && second !== first ? [first, second] : [first]), [first, second]);
  const momentsMs = useMemo(() => [...new Set(shown.flatMap((one) => one.momentsMs))].sort((a, b) => a - b), [shown]);
  const position = momentAt(momentsMs, soughtMs);
  const atMs = momentsMs[position]!;
  // The zoomed axis turns a page at a time, so that it holds still while the cursor moves.
  const pageStart = Math.max(
    0,
    Math.min(position - (position % MOMENTS_WHEN_ZOOMED), momentsMs.length - MOMENTS_WHEN_ZOOMED),
  );
  const from = isZoomed ? pageStart : undefined;
  const axis = useMemo(
    () => new Axis(from === undefined ? momentsMs : momentsMs.slice(from, from + MOMENTS_WHEN_ZOOMED)),
    [momentsMs, from],
  );
  const selected = selection && shown.includes(selection.playback) ? selection : undefined;
  const views = shown.map(
    (playback): View => ({
      playback,
      axis,
      atMs,
      filter: filter.trim().toLowerCase(),
      showsSteady,
      selected: selected?.pod,
      select: (pod) => setSelection({ playback, pod }),
      seek,
    }),
  );

  return (
    <div class="player">
      <div class="toolbar">
        {playbacks.length > 1 && (
          <>
            <VariantChoice label="Variant" playbacks={playbacks} chosen={first} choose={(one) => setFirst(one!)} />
            <VariantChoice label="Beside" playbacks={playbacks} chosen={second} none="nothing" choose={setSecond} />
          </>
        )}
        <label>
          Filter
          <input
            type="search"
            placeholder="pod, workload or node"
            value={filter}
            onInput={({ currentTarget }) => setFilter(currentTarget.value)}
          />
        </label>
        <label>
          <input type="checkbox" checked={showsSteady} onChange={() => setShowsSteady(!showsSteady)} />
          Show untouched pods
        </label>
        {momentsMs.length > MOMENTS_WHEN_ZOOMED && (
          <label>
            <input type="checkbox" checked={isZoomed} onChange={() => setZoomed(!isZoomed)} />
            Zoom to the cursor
          </label>
        )}
      </div>
      <TimeSlider momentsMs={momentsMs} position={position} seek={seek} />
      {shown.map(
        ({ variant, omissions }) =>
          omissions.length > 0 && (
            <p key={variant} class="callout">
              <strong>{variant}:</strong> {omissions.join(" ")}
            </p>
          ),
      )}
      <Panel title="What happens" Chart={Story} views={views} />
      <Panel title="Ready replicas" legend={REPLICA_LEGEND} Chart={Replicas} views={views} />
      <Panel title="Pods across nodes" legend={POD_LEGEND} Chart={PodTimeline} views={views} />
      <p class="hint">
        Idle time is shortened. Click a pod for its explanation, or reach it with <kbd>Tab</kbd> and the arrow keys and
        press <kbd>Enter</kbd>.
      </p>
      <Panel title={`Requested resources at ${momentLabel(atMs)}`} Chart={NodeBars} views={views} />
      {selected && <Inspector {...selected} atMs={atMs} seek={seek} close={() => setSelection(undefined)} />}
    </div>
  );
}
