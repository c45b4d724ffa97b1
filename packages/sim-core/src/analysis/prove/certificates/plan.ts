// The timeline, as the nodes that it closes and empties and the objects that it changes.

import { zoneOf } from "../../../api/node-state.ts";
import { type Ref, refOf } from "../../../api/ref.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { type UpgradeArgs, upgradePaceOf } from "../../../controllers/nodes/actions.ts";
import type { World } from "../../../engine/world.ts";
import { canAddNodes } from "../../../provisioning/provisioners.ts";
import type { Scenario, TimelineEntry } from "../../../scenario/scenario.ts";
import { objectsAppliedBy, targetOf, timeRangeOf } from "../../../scenario/timeline/actions.ts";
import type { TimeRange } from "../../../support/time-range.ts";
import { demand, forbid } from "./conditions.ts";

export interface NodeStep {
  /** By name. */
  nodes: string[];
  at: TimeRange;
}

export interface Upgrade extends NodeStep {
  /** The most nodes that are out of service together. */
  atOnce: number;
  surges: boolean;
  downtimeMs: number;
}

export interface Plan {
  /** When each object is restarted, scaled, patched or applied. */
  changes: Map<Ref, TimeRange>;
  drains: NodeStep[];
  uncordons: NodeStep[];
  upgrade?: Upgrade;
  /** Cordoned at some time. No room on them is counted on, even before that. */
  closed: Set<string>;
  /** Drained or upgraded. */
  emptied: Set<string>;
}

const CHANGES = new Set(["restart", "scale", "patch", "apply"]);
const ON_NODES = new Set(["cordon", "uncordon", "drain"]);

function upgradeOf(entry: TimelineEntry, { store }: World): Upgrade {
  const { nodes: wanted = {}, downtime, drainTimeout, ...pace } = entry.args as UpgradeArgs;
  demand("drain-timeout", drainTimeout === undefined, "the upgrade gives up on a drain after a time");
  const nodes = store.list<Node>("Node").filter(({ metadata }) => matchesSelector(wanted, metadata.labels));
  const { surge, maxUnavailable } = upgradePaceOf(pace, nodes.length);
  return {
    nodes: nodes.map(({ metadata }) => metadata.name),
    at: timeRangeOf(entry),
    atOnce: surge + maxUnavailable,
    surges: surge > 0,
    downtimeMs: downtime,
  };
}

const firstRepeated = (items: readonly string[]) => items.toSorted().find((item, at, all) => item === all[at + 1]);

const changedBy = (entry: TimelineEntry): Ref[] =>
  entry.action === "apply" ? objectsAppliedBy(entry).map(refOf) : [targetOf(entry)!];

function nodesIn(place: Ref, { store }: World): string[] {
  const isMeant = (node: Node) => place === refOf(node) || place === `Zone/${zoneOf(node)}`;
  const nodes = store.list<Node>("Node").filter(isMeant);
  demand("action", nodes.length > 0, `${place} is not there at the start`);
  return nodes.map(({ metadata }) => metadata.name);
}

export function checkActions({ timeline }: Scenario): void {
  for (const { action, everyMs } of timeline) {
    const isCovered = CHANGES.has(action) || ON_NODES.has(action) || action === "upgrade";
    demand("action", isCovered, `the effects of the action ${action} are not counted`);
    demand("repeats", everyMs === undefined, `the action ${action} repeats`);
  }
}

export function planOf(scenario: Scenario, start: World): Plan {
  const { timeline } = scenario;
  const entriesOf = (wanted: string) => timeline.filter(({ action }) => action === wanted);
  const [upgrade, another] = entriesOf("upgrade").map((entry) => upgradeOf(entry, start));
  demand(
    "upgrade-alone",
    !upgrade || !(another || canAddNodes(scenario) || timeline.some(({ action }) => ON_NODES.has(action))),
    "an upgrade is counted only where nothing else acts on nodes",
  );
  const stepsOf = (action: string): NodeStep[] =>
    entriesOf(action).map((entry) => ({
      nodes: nodesIn(entry.args as Ref, start),
      at: timeRangeOf(entry),
    }));
  const drains = stepsOf("drain");
  const drained = drains.flatMap(({ nodes }) => nodes);
  forbid("one-drain", firstRepeated(drained), (node) => `${node} is drained more than once`);
  const changes = timeline
    .filter(({ action }) => CHANGES.has(action))
    .flatMap((entry) => changedBy(entry).map((ref) => [ref, timeRangeOf(entry)] as const));
  forbid("one-change", firstRepeated(changes.map(([ref]) => ref)), (ref) => `${ref} is changed more than once`);
  return {
    changes: new Map(changes),
    drains,
    uncordons: stepsOf("uncordon"),
    upgrade,
    closed: new Set([...drained, ...stepsOf("cordon").flatMap(({ nodes }) => nodes)]),
    emptied: new Set(upgrade?.nodes ?? drained),
  };
}
