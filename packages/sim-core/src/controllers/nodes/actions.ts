// What a timeline can do to nodes.

import * as z from "zod";
import { countOrPercentField, durationField, selectorField } from "../../api/field-schemas.ts";
import { scaledValue } from "../../api/int-or-percent.ts";
import { zoneOf } from "../../api/node-state.ts";
import { kindOfRef, nameOfRef, parseRef, type Ref, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { IntOrPercent } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { type Action, defineAction } from "../../engine/action.ts";
import { reportRefused } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { foldedNames } from "../../support/phrases.ts";
import { setCordon, startDrain } from "../disruption/drain.ts";
import { failNode, recoverNode } from "./health.ts";
import { failedZones } from "./liveness.ts";
import { startUpgrade } from "./upgrade.ts";

/** Gives `Node/name` or `Zone/name`. */
export const placeField = z.string().transform((text, context): Ref => {
  const zone = /^zones?\/([^/]+)$/i.exec(text)?.[1];
  const ref = zone === undefined ? parseRef(text) : `Zone/${zone}`;
  if (ref !== undefined && (zone !== undefined || kindOfRef(ref) === "Node")) return ref;
  context.addIssue({
    code: "custom",
    message: `${JSON.stringify(text)} is not a node or a zone\nWrite node/NAME or zone/NAME.`,
  });
  return z.NEVER;
});

const isZoneRef = (place: Ref) => kindOfRef(place) === "Zone";

/** The autoscaler or an upgrade may have removed it, which whoever wrote the timeline could not foresee. */
const wasThere = (world: World, place: Ref): boolean =>
  isZoneRef(place)
    ? failedZones.get(world, nameOfRef(place)) === true
    : world.log.all().some(({ object, reason }) => object === place && reason !== "Action");

export function nodesAt(world: World, place: Ref, mayBeGone: boolean): Ref[] {
  const isZone = isZoneRef(place);
  if (!isZone && world.store.get(place)) return [place];
  const nodes = world.store.list<Node>("Node");
  const inZone = isZone ? nodes.filter((node) => zoneOf(node) === nameOfRef(place)) : [];
  if (inZone.length > 0) return inZone.map(refOf);
  if (mayBeGone && wasThere(world, place)) return [];
  const known = new Set(nodes.flatMap((node) => (isZone ? (zoneOf(node) ?? []) : node.metadata.name)));
  const noun = isZone ? "zone" : "node";
  throw new InputError({
    message: `there is no ${noun} ${JSON.stringify(nameOfRef(place))} at this point of the run`,
    mend: known.size > 0 ? `The ${noun}s are ${foldedNames(known, 8)}.` : `The cluster has no ${noun}s.`,
  });
}

interface NodeAction {
  /** It takes back an earlier action, so there is nothing to do for a node that has gone since. */
  undoes?: boolean;
  onZone?(world: World, zone: string): void;
}

function onEachNode(
  verb: string,
  act: (world: World, node: Ref) => void,
  { undoes = false, onZone }: NodeAction = {},
): Action<Ref> {
  return {
    schema: placeField,
    describe: (place) => `${verb} ${place}`,
    perform(place, world) {
      const { cause } = world;
      for (const node of nodesAt(world, place, undoes)) {
        act(world, node);
        world.cause = cause;
      }
      if (isZoneRef(place)) onZone?.(world, nameOfRef(place));
    },
  };
}

function recoverZone(world: World, zone: string): void {
  failedZones.delete(world, zone);
  world.report({
    type: "Note",
    reason: "ZoneRecovered",
    object: `Zone/${zone}`,
    message: "new nodes can start there again",
  });
}

const isZero = (amount: number | string | undefined) => Number.parseInt(String(amount), 10) === 0;

export function upgradePaceOf(pace: { surge: IntOrPercent; maxUnavailable?: IntOrPercent }, nodes: number) {
  const surge = scaledValue(pace.surge, nodes, "up");
  return { surge, maxUnavailable: Math.max(scaledValue(pace.maxUnavailable ?? 0, nodes, "down"), surge > 0 ? 0 : 1) };
}

const upgrade = defineAction({
  schema: z
    .strictObject({
      nodes: z.preprocess((input) => (input === "all" ? {} : input), selectorField).optional(),
      surge: countOrPercentField.default(0),
      maxUnavailable: countOrPercentField.optional(),
      downtime: durationField.prefault("2m"),
      drainTimeout: durationField.optional(),
    })
    .refine(({ surge, maxUnavailable }) => !isZero(surge) || !isZero(maxUnavailable), {
      message: "surge and maxUnavailable are both 0, so no node could ever be upgraded\nRaise one of them.",
      path: ["maxUnavailable"],
    }),
  describe: ({ nodes = {} }) =>
    `upgrade ${formatSelector(nodes) ? `the nodes with ${formatSelector(nodes)}` : "all nodes"}`,
  perform({ nodes: wanted = {}, downtime, drainTimeout, ...pace }, world) {
    const selector = formatSelector(wanted);
    const nodes = world.store.list<Node>("Node").filter((node) => matchesSelector(wanted, node.metadata.labels));
    if (nodes.length === 0) {
      throw new InputError({
        message: `no node matches ${JSON.stringify(selector)} at this point of the run`,
        mend: "Select nodes by their labels, or leave `nodes` out to upgrade them all.",
      });
    }
    startUpgrade(world, nodes.map(refOf), {
      selector,
      ...upgradePaceOf(pace, nodes.length),
      downtimeMs: downtime,
      drainTimeoutMs: drainTimeout,
    });
  },
});

export type UpgradeArgs = z.output<typeof upgrade.schema>;

const cordoning = (isCordoned: boolean) => (world: World, node: Ref) => {
  const refusal = setCordon(world, node, isCordoned);
  if (refusal) reportRefused(world, node, refusal);
};

export const nodeActions = {
  cordon: onEachNode("cordon", cordoning(true)),
  uncordon: onEachNode("uncordon", cordoning(false), { undoes: true }),
  drain: onEachNode("drain", startDrain),
  upgrade,
  fail: onEachNode("fail", failNode, { onZone: (world, zone) => failedZones.set(world, zone, true) }),
  recover: onEachNode("recover", recoverNode, { undoes: true, onZone: recoverZone }),
};
