import type { NamedPlayback } from "../../page-data.ts";
import { momentLabel } from "./axis.ts";

interface SliderProps {
  momentsMs: readonly number[];
  position: number;
  seek(atMs: number): void;
}

/** Its steps are the moments at which something changes. */
export function TimeSlider({ momentsMs, position, seek }: SliderProps) {
  const last = momentsMs.length - 1;
  const moveTo = (to: number) => seek(momentsMs[Math.max(0, Math.min(last, to))]!);
  const label = momentLabel(momentsMs[position]!);
  return (
    <div class="slider">
      <button type="button" aria-label="Previous change" onClick={() => moveTo(position - 1)}>
        ‹
      </button>
      <button type="button" aria-label="Next change" onClick={() => moveTo(position + 1)}>
        ›
      </button>
      <output>{label}</output>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={label}
        min={0}
        max={last}
        value={position}
        onInput={({ currentTarget }) => moveTo(currentTarget.valueAsNumber)}
      />
      <span class="muted">
        {position + 1}/{last + 1}
      </span>
    </div>
  );
}

interface ChoiceProps {
  label: string;
  playbacks: readonly NamedPlayback[];
  chosen: NamedPlayback | undefined;
  /** The words for choosing none, if that is allowed. */
  none?: string;
  choose(name: string | undefined): void;
}

export const PlaybackChoice = ({ label, playbacks, chosen, none, choose }: ChoiceProps) => (
  <label>
    {label}
    <select
      value={chosen ? playbacks.indexOf(chosen) : -1}
      onChange={({ currentTarget }) => choose(playbacks[Number(currentTarget.value)]?.name)}
    >
      {none && <option value={-1}>{none}</option>}
      {playbacks.map(({ name }, at) => (
        <option key={name} value={at}>
          {name}
        </option>
      ))}
    </select>
  </label>
);

export const Legend = ({ items }: { items: Record<string, string> }) => (
  <ul class="legend">
    {Object.entries(items).map(([swatch, meaning]) => (
      <li key={swatch}>
        <i class={swatch} /> {meaning}
      </li>
    ))}
  </ul>
);
