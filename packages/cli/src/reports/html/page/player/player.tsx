// One playback, or two side by side on one time axis.
import type { PodTrack } from "@simsched/core/internal";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { NamedPlayback } from "../../page-data.ts";
import { Axis, momentAt, momentLabel } from "./axis.ts";
import { PlaybackChoice, TimeSlider } from "./controls.tsx";
import { Inspector, type Selection } from "./inspector.tsx";
import { NodeBars } from "./node-bars.tsx";
import { Panel } from "./panel.tsx";
import { PodTimeline } from "./pod-timeline.tsx";
import { Replicas } from "./replicas.tsx";
import { Story } from "./story.tsx";
import { useSettings } from "./use-settings.ts";
import { keyOfPod, POD_WORDS, type View } from "./view.ts";

/** In a cluster with no more pods than this, all are drawn from the start. */
const FEW_PODS = 24;
const MOMENTS_WHEN_ZOOMED = 30;
const MOST_MOMENTS_UNZOOMED = 200;

const { pending, unready, ready, terminating, evicted } = POD_WORDS;
const POD_LEGEND = { pending, unready, ready, terminating, evicted, steady: "Ready and untouched" };
const REPLICA_LEGEND = { serving: "Ready", missing: "wanted, but not Ready" };

/** Among the sides: `1:Pod/default/web-0@5000`. */
const addressOfPod = (side: number, pod: PodTrack) => `${side}:${keyOfPod(pod)}`;

function selectionIn(shown: readonly NamedPlayback[], address: string | undefined): Selection | undefined {
  const side = Number.parseInt(address ?? "", 10);
  const pod = shown[side]?.pods.find((pod) => addressOfPod(side, pod) === address);
  return pod && { playback: shown[side]!, pod };
}

const isOn = (setting: string | undefined, byDefault: boolean) =>
  setting === undefined ? byDefault : setting === "true";

export function Player({ playbacks }: { playbacks: NamedPlayback[] }) {
  const { settings, arrivals, change } = useSettings(playbacks.map(({ name }) => name));
  const first = playbacks.find(({ name }) => name === settings.show) ?? playbacks[0]!;
  const second = playbacks.find(({ name }) => name === settings.beside);
  const { filter = "" } = settings;
  const showsSteady = isOn(settings.untouched, first.pods.length <= FEW_PODS);
  const isZoomed = isOn(settings.zoom, first.momentsMs.length > MOST_MOMENTS_UNZOOMED);
  const soughtMs = /^-?\d+$/.test(settings.at ?? "") ? Number(settings.at) : Number.POSITIVE_INFINITY;
  const seek = (atMs: number) => change({ at: String(atMs) });

  const shown = useMemo(() => (second && second !== first ? [first, second] : [first]), [first, second]);
  const momentsMs = useMemo(() => [...new Set(shown.flatMap((one) => one.momentsMs))].sort((a, b) => a - b), [shown]);
  const position = Math.max(0, momentAt(momentsMs, soughtMs));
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
  const selected = useMemo(() => selectionIn(shown, settings.pod), [shown, settings.pod]);
  const select = (playback: NamedPlayback, pod: PodTrack) =>
    change({ pod: addressOfPod(shown.indexOf(playback), pod) });

  const player = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    // The inspector brings its pod into view by itself.
    if (arrivals === 0 || selected) return;
    player.current!.scrollIntoView();
    player.current!.focus({ preventScroll: true });
  }, [arrivals]);

  const views = shown.map(
    (playback): View => ({
      playback,
      sides: shown,
      axis,
      atMs,
      filter: filter.trim().toLowerCase(),
      showsSteady,
      selected: selected?.pod,
      select: (pod) => select(playback, pod),
      seek,
    }),
  );

  return (
    <div class="player" ref={player} tabIndex={-1}>
      <div class="toolbar">
        {playbacks.length > 1 && (
          <>
            <PlaybackChoice
              label="Show"
              playbacks={playbacks}
              chosen={first}
              choose={(show) => change({ show, pod: undefined })}
            />
            <PlaybackChoice
              label="Beside"
              playbacks={playbacks}
              chosen={second}
              none="nothing"
              choose={(beside) => change({ beside, pod: undefined })}
            />
          </>
        )}
        <label>
          Filter
          <input
            type="search"
            placeholder="pod, workload or node"
            value={filter}
            onInput={({ currentTarget }) => change({ filter: currentTarget.value || undefined })}
          />
        </label>
        <label>
          <input type="checkbox" checked={showsSteady} onChange={() => change({ untouched: String(!showsSteady) })} />
          Show untouched pods
        </label>
        {momentsMs.length > MOMENTS_WHEN_ZOOMED && (
          <label>
            <input type="checkbox" checked={isZoomed} onChange={() => change({ zoom: String(!isZoomed) })} />
            Zoom to the cursor
          </label>
        )}
      </div>
      {first.caption && <p class="hint">{first.caption}</p>}
      <TimeSlider momentsMs={momentsMs} position={position} seek={seek} />
      {shown.map(
        ({ name, omissions }) =>
          omissions.length > 0 && (
            <p key={name} class="callout">
              <strong>{name}:</strong> {omissions.join(" ")}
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
      {selected && (
        <Inspector
          {...selected}
          atMs={atMs}
          seek={seek}
          select={(pod) => select(selected.playback, pod)}
          close={() => change({ pod: undefined })}
        />
      )}
    </div>
  );
}
