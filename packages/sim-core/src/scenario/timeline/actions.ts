import { linkActions } from "../../admission/webhooks/link-actions.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { podAutoscalingActions } from "../../autoscaling/pods.ts";
import { nodeActions } from "../../controllers/nodes/actions.ts";
import type { Action } from "../../engine/action.ts";
import { machineActions } from "../../provisioning/actions.ts";
import { isMap } from "../../support/json.ts";
import type { TimeRange } from "../../support/time-range.ts";
import type { Scenario, TimelineEntry } from "../scenario.ts";
import { objectActions } from "./object-actions.ts";

/** By their key in a timeline entry. */
export const ACTIONS: Readonly<Record<string, Action>> = {
  ...objectActions,
  ...nodeActions,
  ...machineActions,
  ...podAutoscalingActions,
  ...linkActions,
};

export const objectsAppliedBy = ({ action, args }: TimelineEntry): readonly KubeObject[] =>
  action === "apply" ? (args as KubeObject[]) : [];

/** All that the scenario creates or applies, in order. */
export const requestedObjects = ({ created, applied, timeline }: Scenario): KubeObject[] => [
  ...created,
  ...applied,
  ...timeline.flatMap(objectsAppliedBy),
];

/** The one object that the entry is about, if there is one. */
export function targetOf(entry: TimelineEntry): Ref | undefined {
  const applied = objectsAppliedBy(entry);
  if (applied.length === 1) return refOf(applied[0]!);
  const target = isMap(entry.args) ? entry.args.target : entry.args;
  return typeof target === "string" && /^[A-Z]\w*\//.test(target) ? target : undefined;
}

export const timeRangeOf = ({ atMs, slackMs = 0 }: TimelineEntry): TimeRange => ({
  leastMs: atMs,
  mostMs: atMs + slackMs,
});

/** By when every entry has been played once. */
export const lastEntryAtMs = (timeline: readonly TimelineEntry[]): number =>
  timeline.reduce((lastMs, entry) => Math.max(lastMs, timeRangeOf(entry).mostMs), 0);

export const nameOfEntry = ({ action, args }: TimelineEntry): string => `"${ACTIONS[action]!.describe(args)}"`;
