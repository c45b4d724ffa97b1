// One pod's explanation, in a panel beside the charts.
import {
  describeAmount,
  formatLocation,
  INPUT_MS,
  nameOfRef,
  type PodTrack,
  valueAtTime,
} from "@simsched/core/internal";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { NamedPlayback } from "../../page-data.ts";
import { Pairs } from "../summary/parts.tsx";
import { Attempt } from "./attempt.tsx";
import { momentLabel } from "./axis.ts";
import { describeEviction, POD_WORDS } from "./view.ts";

export interface Selection {
  playback: NamedPlayback;
  pod: PodTrack;
}

function factsOf({ playback, pod }: Selection, atMs: number): string[][] {
  const phase = valueAtTime(pod.phases, atMs);
  const requests = Object.entries(valueAtTime(pod.requests, atMs) ?? pod.requests[0]![1]);
  return [
    [`at ${momentLabel(atMs)}`, phase ? POD_WORDS[phase] : "not created yet"],
    ...(pod.eviction ? [[`at ${momentLabel(pod.eviction.atMs)}`, describeEviction(pod)!]] : []),
    ...(pod.replaces ? [["replaces", nameOfRef(pod.replaces)]] : []),
    ["playback", playback.name],
    ["workload", pod.workload],
    ["node", pod.node ?? "never gets one"],
    ["requests", requests.map(([name, amount]) => `${describeAmount(name, amount)} ${name}`).join(", ") || "nothing"],
    ["priority", String(pod.priority)],
  ];
}

function Reasons({ playback: { explainFlags }, pod: { ref, attempts, node, phases, autoscaler } }: Selection) {
  if (!attempts) {
    return (
      <p>
        The scheduler's reasons are left out, to keep this page small.
        {explainFlags && <code class="command">{`simsched explain SCENARIO ${ref} ${explainFlags}`}</code>}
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

/** The evicted pod and its replacement lead to each other. */
function Counterparts({ playback: { pods }, pod, select }: Selection & Pick<Props, "select">) {
  const isPair = (evicted: PodTrack, replacement: PodTrack) =>
    evicted !== replacement && evicted.eviction?.replacedBy === replacement.ref && replacement.replaces === evicted.ref;
  const bornMs = ({ phases }: PodTrack) => phases[0]![0];
  const inOrder = pods.filter(({ workload }) => workload === pod.workload).sort((a, b) => bornMs(a) - bornMs(b));
  const counterparts = [
    {
      words: "The pod that it replaces",
      other: inOrder.findLast((one) => isPair(one, pod) && bornMs(one) <= bornMs(pod)),
    },
    { words: "Its replacement", other: inOrder.find((one) => isPair(pod, one) && bornMs(one) >= bornMs(pod)) },
  ];
  return (
    <p class="plays">
      {counterparts.map(
        ({ words, other }) =>
          other && (
            <button key={words} type="button" onClick={() => select(other)}>
              {words}
            </button>
          ),
      )}
    </p>
  );
}

interface Props extends Selection {
  atMs: number;
  seek(atMs: number): void;
  select(pod: PodTrack): void;
  close(): void;
}

export function Inspector({ playback, pod, atMs, seek, select, close }: Props) {
  const panel = useRef<HTMLElement>(null);
  const opener = useRef<HTMLElement | null>(null);
  useLayoutEffect(() => {
    const chosen = [...panel.current!.parentElement!.querySelectorAll<HTMLElement>('[aria-pressed="true"]')];
    opener.current = chosen.find((button) => button === document.activeElement) ?? chosen[0] ?? null;
    panel.current!.focus({ preventScroll: true });
    panel.current!.scrollTop = 0;
    // By the next frame the charts have made room for the panel, and their rows have their heights.
    requestAnimationFrame(() => opener.current?.scrollIntoView({ block: "nearest" }));
  }, [pod]);

  function leave(): void {
    if (panel.current!.contains(document.activeElement)) opener.current?.focus();
    close();
  }

  useLayoutEffect(() => {
    const onKeyDown = ({ key }: KeyboardEvent) => key === "Escape" && leave();
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  return (
    <aside class="inspector" ref={panel} tabIndex={-1} aria-label={`Pod ${nameOfRef(pod.ref)}`}>
      <div class="inspector-head">
        <h3>{nameOfRef(pod.ref)}</h3>
        <button type="button" onClick={leave}>
          Close <kbd>Esc</kbd>
        </button>
      </div>
      <Pairs rows={factsOf({ playback, pod }, atMs)} />
      <Counterparts playback={playback} pod={pod} select={select} />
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
