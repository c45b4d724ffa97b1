import { SECOND_MS } from "@simsched/core/internal";
import { momentLabel } from "./axis.ts";
import { usePaging } from "./use-paging.tsx";
import type { View } from "./view.ts";

const PAGE_SIZE = 12;

export function Story({ view: { playback, atMs, seek } }: { view: View }) {
  const { shown, more } = usePaging(playback.story, PAGE_SIZE, "lines");
  if (shown.length === 0) return <p class="empty">Nothing happens.</p>;
  return (
    <>
      <ol class="story">
        {shown.map(({ at, kind, text }, position) => {
          const beatMs = Math.round(at * SECOND_MS);
          return (
            <li key={position} class={`beat-${kind}${beatMs > atMs ? " ahead" : ""}`}>
              <button
                type="button"
                class="moment"
                onClick={() => seek(beatMs)}
                aria-label={`Go to ${momentLabel(beatMs)}`}
              >
                {momentLabel(beatMs)}
              </button>
              <span>{text}</span>
            </li>
          );
        })}
      </ol>
      {more}
    </>
  );
}
