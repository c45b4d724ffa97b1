// One pod's explanation, in a panel beside the charts.
import {
  describeAmount,
  formatLocation,
  INPUT_MS,
  nameOfRef,
  type Playback,
  type PodTrack,
  valueAtTime,
} from "@simsched/core/internal";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Pairs } from "../summary/parts.tsx";
import { Attempt } from "./attempt.tsx";
import { momentLabel } from "./axis.ts";
import { POD_WORDS } from "./view.ts";

export interface Selection {
  playback: Playback;
  pod: PodTrack;
}

function factsOf({ playback, pod }: Selection, atMs: number): string[][] {
  const phase = valueAtTime(pod.phases, atMs);
  const requests = Object.entries(valueAtTime(pod.requests, atMs) ?? pod.requests[0]![1]);
  return [
    [`at ${momentLabel(atMs)}`, phase ? POD_WORDS[phase] : "not created yet"],
    ["variant", playback.variant],
    ["workload", pod.workload],
    ["node", pod.node ?? "never gets one"],
    ["requests", requests.map(([name, amount]) => `${describeAmount(name, amount)} ${name}`).join(", ") || "nothing"],
    ["priority", String(pod.priority)],
  ];
}

function Reasons({ playback: { variant, seed }, pod: { ref, attempts, node, phases, autoscaler } }: Selection) {
  if (!attempts) {
    return (
      <p>
        The scheduler's reasons are left out, to keep this page small. They are given by{" "}
        <code>{`simsched explain SCENARIO ${ref} --variant ${variant} --seed ${seed}`}</code>
      </p>
    );
  }
  if (attempts.length === 0) {
    return (
      <p>
        The scheduler never tried it{node && `: it came with its node, ${node}`}
        {phases[0]![0] === INPUT_MS && ", in the input"}.
      </p>
    );
  }
  return (
    <>
      {attempts.toReversed().map((attempt, at) => (
        <Attempt key={at} attempt={attempt} isOpen={at === 0} />
      ))}
      {autoscaler && (
        <details class="attempt" open>
          <summary>What the autoscaler makes of it</summary>
          <p>{autoscaler.summary}</p>
          <Pairs rows={autoscaler.reasons} />
        </details>
      )}
    </>
  );
}

function Policies({ pod: { policies, phases } }: { pod: PodTrack }) {
  if (phases[0]![0] === INPUT_MS) return <p class="muted">It was admitted before the run.</p>;
  if (policies.length === 0) return <p class="muted">None.</p>;
  return (
    <ul class="policies">
      {policies.map(({ rule, location, fields }) => (
        <li key={rule}>
          <strong>{rule}</strong> {location && <code class="muted">{formatLocation(location)}</code>}
          {fields.map(({ path, value }) => (
            <code key={path} class="field">
              {path}
              {value && <span class="muted">: {value}</span>}
            </code>
          ))}
        </li>
      ))}
    </ul>
  );
}

interface Props extends Selection {
  atMs: number;
  seek(atMs: number): void;
  close(): void;
}

export function Inspector({ playback, pod, atMs, seek, close }: Props) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement | null>(null);
  useLayoutEffect(() => {
    opener.current = document.activeElement as HTMLElement | null;
    panel.current!.focus({ preventScroll: true });
    panel.current!.scrollTop = 0;
  }, [pod]);

  function leave(): void {
    opener.current?.focus();
    close();
  }

  return (
    <aside
      class="inspector"
      ref={panel}
      tabIndex={-1}
      aria-label={`Pod ${nameOfRef(pod.ref)}`}
      onKeyDown={({ key }) => key === "Escape" && leave()}
    >
      <div class="inspector-head">
        <h3>{nameOfRef(pod.ref)}</h3>
        <button type="button" onClick={leave}>
          Close <kbd>Esc</kbd>
        </button>
      </div>
      <Pairs rows={factsOf({ playback, pod }, atMs)} />
      <h4>Scheduling</h4>
      <Reasons playback={playback} pod={pod} />
      <h4>Policies that changed it</h4>
      <Policies pod={pod} />
      <h4>Events</h4>
      {pod.events.length === 0 && <p class="muted">None.</p>}
      <ol class="story">
        {pod.events.map((event, at) => (
          <li key={at} class={event.isWarning ? "beat-warning" : undefined}>
            <button type="button" class="moment" onClick={() => seek(event.atMs)}>
              {momentLabel(event.atMs)}
            </button>
            <span>
              <strong>{event.reason}</strong> {event.message}
            </span>
          </li>
        ))}
      </ol>
      {pod.untoldEvents > 0 && <p class="muted">{pod.untoldEvents} more in the middle are left out.</p>}
    </aside>
  );
}
