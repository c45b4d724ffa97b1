// The frame of a chart over time: labelled moments, the timeline's actions, and the cursor.
import { groupBy } from "@simsched/core/internal";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { momentLabel } from "./axis.ts";
import type { View } from "./view.ts";

const TICK_WIDTH_PX = 72;
const MOST_ACTION_LINES = 30;

function useWidthPx() {
  const ref = useRef<HTMLDivElement>(null);
  const [widthPx, setWidthPx] = useState(1);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidthPx(entry!.contentRect.width));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return { ref, widthPx };
}

export function TimeChart({ view, children }: { view: View; children: ComponentChildren }) {
  const { axis, atMs, playback, seek } = view;
  const { ref, widthPx } = useWidthPx();
  const actions = useMemo(
    () => [...groupBy(playback.actions, (action) => action.atMs)].filter(([ms]) => axis.covers(ms)),
    [playback, axis],
  );
  const ticks = useMemo(
    () =>
      axis.ticks(
        actions.map(([ms]) => ms),
        (100 * TICK_WIDTH_PX) / widthPx,
      ),
    [axis, actions, widthPx],
  );
  const leftOf = (ms: number) => ({ left: `${axis.percentOf(ms)}%` });
  const roomPx = (fromMs: number, toMs = Infinity) => ((axis.percentOf(toMs) - axis.percentOf(fromMs)) * widthPx) / 100;

  function seekToPointer({ clientX, target }: PointerEvent): void {
    const { left, width } = ref.current!.getBoundingClientRect();
    if (clientX < left || (target as Element).closest("button")) return;
    seek(axis.momentAtPercent((100 * (clientX - left)) / width));
  }

  return (
    <div class="time-chart" onPointerUp={seekToPointer}>
      <div class={actions.length > MOST_ACTION_LINES ? "overlay crowded" : "overlay"} ref={ref}>
        {ticks.map((ms) => (
          <span key={ms} class="tick" style={leftOf(ms)}>
            {momentLabel(ms)}
          </span>
        ))}
        {actions.map(([ms, own], at) => (
          <span key={ms} class="action" style={leftOf(ms)}>
            <span
              style={{ maxWidth: `${roomPx(ms, actions[at + 1]?.[0])}px` }}
              title={own.map(({ text }) => text).join("\n")}
            >
              ▼ {own.map(({ text }) => text).join("; ")}
            </span>
          </span>
        ))}
        <span class="cursor" style={leftOf(atMs)} />
      </div>
      {children}
    </div>
  );
}
