// Each node at one moment, as bars of what its pods request.
import {
  type Amounts,
  counted,
  describeAmount,
  groupBy,
  type NodeTrack,
  nameOfRef,
  own,
  type Playback,
  type PodTrack,
  type Series,
  valueAtTime,
} from "@simsched/core/internal";
import { useMemo } from "preact/hooks";
import { AbsentRow } from "./absent-row.tsx";
import { usePaging } from "./use-paging.tsx";
import { useRovingFocus } from "./use-roving-focus.ts";
import { byName, matches, merged, NODE_WORDS, POD_WORDS, podMatches, type View } from "./view.ts";

const PAGE_SIZE = 16;
const MOST_WAITING_NAMED = 12;

const amountAt = (series: Series<Amounts>, atMs: number, resource: string) =>
  own(valueAtTime(series, atMs), resource) ?? 0;

function shareOf({ requested, allocatable }: NodeTrack, atMs: number, resource: string): number {
  const room = own(allocatable, resource);
  return room ? amountAt(requested, atMs, resource) / room : 0;
}

function resourcesOf({ nodes }: Playback): string[] {
  const requested = nodes.flatMap((node) => node.requested.flatMap(([, amounts]) => Object.keys(amounts)));
  return [...new Set(["cpu", "memory", ...requested])].filter((resource) => resource !== "pods");
}

function Gauge({ node, resource, pods, view }: { node: NodeTrack; resource: string; pods: PodTrack[]; view: View }) {
  const { atMs, selected, select } = view;
  const used = amountAt(node.requested, atMs, resource);
  const room = own(node.allocatable, resource) ?? 0;
  if (room === 0 && used === 0) return <div />;
  const widthOf = (amount: number) => ({ width: `${(100 * amount) / Math.max(room, used)}%` });
  return (
    <div class="gauge">
      <p>
        <span class="muted">{resource}</span> {describeAmount(resource, used)} of {describeAmount(resource, room)}
        {room > 0 && <strong class={used > room ? "short" : undefined}> {Math.round((100 * used) / room)}%</strong>}
      </p>
      <div class="bar">
        <i class="used" style={widthOf(used)} />
        {pods.flatMap((pod) => {
          const amount = amountAt(pod.requests, atMs, resource);
          const phase = valueAtTime(pod.phases, atMs)!;
          const label = `${nameOfRef(pod.ref)}: ${describeAmount(resource, amount)} ${resource}, ${POD_WORDS[phase]}`;
          return amount === 0 ? (
            []
          ) : (
            <button
              key={pod.ref}
              type="button"
              data-pod
              tabIndex={-1}
              class={pod.isSteady ? "steady" : phase}
              style={widthOf(amount)}
              title={label}
              aria-label={label}
              aria-pressed={selected === pod}
              onClick={() => select(pod)}
            />
          );
        })}
      </div>
    </div>
  );
}

/** Every node in one picture, fullest first. */
function Skyline({ nodes, resource, atMs }: { nodes: NodeTrack[]; resource: string; atMs: number }) {
  const shares = nodes.map((node) => shareOf(node, atMs, resource)).sort((a, b) => b - a);
  const percent = (share = 0) => `${Math.round(100 * share)}%`;
  const summary = `fullest ${percent(shares[0])}, median ${percent(shares[shares.length >> 1])}, emptiest ${percent(shares.at(-1))}`;
  return (
    <div class="gauge">
      <p>
        <span class="muted">{resource}</span> {summary}
      </p>
      <svg class="skyline" viewBox={`0 0 ${shares.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        <path d={`M0 1${shares.map((share) => `V${1 - share}h1`).join("")}V1z`} />
      </svg>
    </div>
  );
}

function Waiting({ pods, view }: { pods: PodTrack[]; view: View }) {
  return (
    <div class="row" data-row>
      <div class="label">
        <strong>
          <em>no node</em>
        </strong>
        <span class="muted">{counted(pods.length, "pod")}</span>
      </div>
      <div class="chips">
        {pods.slice(0, MOST_WAITING_NAMED).map((pod) => (
          <button
            key={pod.ref}
            type="button"
            data-pod
            tabIndex={-1}
            class="pending"
            aria-pressed={view.selected === pod}
            onClick={() => view.select(pod)}
          >
            {nameOfRef(pod.ref)}
          </button>
        ))}
        {pods.length > MOST_WAITING_NAMED && <span class="muted">and {pods.length - MOST_WAITING_NAMED} more</span>}
      </div>
    </div>
  );
}

function nodesMatching({ nodes, pods }: Playback, filter: string): string[] {
  const hosts = new Set(pods.filter((pod) => podMatches(filter, pod)).map(({ node }) => node));
  return nodes.map(({ name }) => name).filter((name) => matches(filter, name) || hosts.has(name));
}

export function NodeBars({ view }: { view: View }) {
  const { playback, sides, atMs, filter } = view;
  const resources = useMemo(() => resourcesOf(playback), [playback]);
  const byNode = useMemo(
    () =>
      groupBy(
        playback.pods.toSorted((a, b) => Number(b.isSteady) - Number(a.isSteady)),
        ({ node }) => node,
      ),
    [playback],
  );
  const phaseOf = <Phase,>({ phases }: { phases: Series<Phase> }) => valueAtTime(phases, atMs) ?? "gone";
  const residentsOf = ({ name }: NodeTrack) =>
    (byNode.get(name) ?? []).filter((pod) => !["pending", "finished", "gone"].includes(phaseOf(pod)));
  const present = playback.nodes.filter((node) => phaseOf(node) !== "gone");
  const wanted = useMemo(() => merged(sides.map((side) => nodesMatching(side, filter))), [sides, filter]);
  const waitingIn = ({ pods }: Playback) => pods.filter((pod) => phaseOf(pod) === "pending" && podMatches(filter, pod));
  const { shown, more } = usePaging(wanted, PAGE_SIZE, "nodes");
  return (
    <div class="node-bars" {...useRovingFocus()}>
      {sides.some(({ nodes }) => nodes.length > PAGE_SIZE) && (
        <div class="row overview">
          <div class="label">
            <strong>{counted(present.length, "node")}</strong>
            <span class="muted">fullest first</span>
          </div>
          <div class="gauges">
            {resources.map((resource) => (
              <Skyline
                key={resource}
                nodes={present.filter(({ allocatable }) => own(allocatable, resource))}
                resource={resource}
                atMs={atMs}
              />
            ))}
          </div>
        </div>
      )}
      {sides.some((side) => waitingIn(side).length > 0) && <Waiting pods={waitingIn(playback)} view={view} />}
      {shown.sort(byName).map((name) => {
        const node = playback.nodes.find((own) => own.name === name);
        if (!node) return <AbsentRow key={name} name={name} />;
        return (
          <div key={node.name} class={phaseOf(node) === "gone" ? "row absent" : "row"} data-row>
            <div class="label" title={node.name}>
              <strong>{node.name}</strong>
              <span class="muted">
                {phaseOf(node) !== "ready" && <span class="short">{NODE_WORDS[phaseOf(node)]} </span>}
                {phaseOf(node) !== "gone" && counted(amountAt(node.requested, atMs, "pods"), "pod")}
              </span>
            </div>
            <div class="gauges">
              {resources.map((resource) => (
                <Gauge key={resource} node={node} resource={resource} pods={residentsOf(node)} view={view} />
              ))}
            </div>
          </div>
        );
      })}
      {wanted.length === 0 && <p class="empty">No node matches.</p>}
      {more}
    </div>
  );
}
