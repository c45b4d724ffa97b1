// Deletions and other requests that stand refused: who retries them, and what a stuck run says of them.

import type { Refusal } from "../api/admission.ts";
import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { isPod } from "../api/workload.ts";
import { groupBy } from "../support/collections.ts";
import { oneLine } from "../support/phrases.ts";
import { type DeleteOptions, deleteObject } from "./api.ts";
import type { Blocker } from "./blocker.ts";
import type { Change, Component } from "./component.ts";
import { workloadOf } from "./ownership.ts";
import { CONTROLLER_BACKOFF, forgetRetry, type RetrySchedule, retryLater } from "./retry.ts";
import { Table } from "./state/table.ts";
import type { World } from "./world.ts";

const NAME = "refused-deletion";

export interface StandingRefusal {
  /** Completes "... is refused": `The kubelet's deletion of Pod/default/web`. */
  what: string;
  refusal: Refusal;
  /** What it holds up, if that is not the object under which it is kept. */
  subject?: Ref;
  /** The node whose drain it holds up. */
  node?: Ref;
}

/** By object, then by the component that asked. Only who waits is state: the rest follows from the cluster. */
const standing = new Table<Record<string, StandingRefusal>>("standing-refusals", {
  followsObject: true,
  fingerprint: (rows) => rows.map(([ref, byComponent]) => [ref, ...Object.keys(byComponent).sort()]),
});
const deletions = new Table<{ who: string; options: DeleteOptions; schedule: RetrySchedule }>("deletions-to-retry", {
  followsObject: true,
});

export const every = (periodMs: number): RetrySchedule => ({ firstDelayMs: periodMs, longestDelayMs: periodMs });

export const refusalText = (what: string, { rule, message }: Refusal): string =>
  `${what} is refused by ${rule}: ${oneLine(message)}`;

export const refusalDetails = ({ explanation }: Pick<Refusal, "explanation">): string[][] =>
  explanation ? [[explanation]] : [];

/** The user's request, which nothing retries. */
export function reportRefused(world: World, object: Ref, { message, rule }: Pick<Refusal, "message" | "rule">): void {
  world.report({ type: "Warning", reason: "Refused", object, message, detail: { rule, message } });
}

/** For a refusal of which Kubernetes gives no event. */
export function noteRefusal(world: World, object: Ref, what: string, refusal: Refusal): void {
  world.report({ type: "Note", reason: "RequestRefused", object, message: refusalText(what, refusal) });
}

export const refusalOf = (world: World, component: string, ref: Ref): StandingRefusal | undefined =>
  standing.get(world, ref)?.[component];

export const refusalsOf = (world: World, ref: Ref): StandingRefusal[] => Object.values(standing.get(world, ref) ?? {});

/** It stands until it is lifted or the object goes. With a schedule, the component is woken to ask again. */
export function standRefused(
  world: World,
  component: string,
  ref: Ref,
  refused: StandingRefusal,
  retry?: RetrySchedule,
) {
  if (refusalOf(world, component, ref)?.refusal.message !== refused.refusal.message)
    noteRefusal(world, ref, refused.what, refused.refusal);
  standing.set(world, ref, { ...standing.get(world, ref), [component]: refused });
  if (retry) retryLater(world, component, ref, retry, refused.refusal);
}

export function liftRefusal(world: World, component: string, ref: Ref): void {
  if (!world.wiring.review || !refusalOf(world, component, ref)) return;
  const { [component]: _, ...others } = standing.get(world, ref)!;
  if (Object.keys(others).length > 0) standing.set(world, ref, others);
  else standing.delete(world, ref);
  forgetRetry(world, component, ref);
}

/** For a controller, `who`, that keeps asking until the object is deleted. Gives the refusal of this attempt. */
export function deleteOrRetry(
  world: World,
  ref: Ref,
  who: string,
  options: DeleteOptions,
  schedule = CONTROLLER_BACKOFF,
) {
  const refusal = deleteObject(world, ref, options);
  if (refusal) {
    deletions.set(world, ref, { who, options, schedule });
    standRefused(world, NAME, ref, { what: `${who}'s deletion of ${ref}`, refusal }, schedule);
  } else if (world.wiring.review) {
    deletions.delete(world, ref);
    liftRefusal(world, NAME, ref);
  }
  return refusal;
}

/** The first of a workload's objects that one rule holds speaks for the others. */
function blockers(world: World): Blocker[] {
  const { store } = world;
  const all = standing.rows(world).flatMap(([ref, byComponent]) =>
    Object.values(byComponent).map((refused) => {
      const object = store.get(ref)!;
      return { ...refused, ref, object, workload: refused.subject ?? workloadOf(store, object) };
    }),
  );
  return [...groupBy(all, ({ workload, refusal }) => `${workload} ${refusal.rule}`).values()].map((alike) => {
    const { workload, what, refusal, node } = alike[0]!;
    const repeats = alike.length > 1 ? [[`${alike.length} requests are refused in this way.`]] : [];
    const pods = alike.filter(({ object }) => isPod(object)).map(({ ref }) => ref);
    const { rule, kind, fields } = refusal;
    const problem = node ? "drainBlocked" : "refused";
    return {
      workload,
      problem,
      node,
      keepsPods: true,
      summary: refusalText(what, refusal),
      details: [...refusalDetails(refusal), ...repeats],
      rules: [rule],
      kinds: [kind],
      fields,
      pods,
    };
  });
}

/** Needed only where `wiring.review` is set. */
export const standingRefusals: Component = {
  name: NAME,
  watches: {
    "*"({ ref, after }: Change<KubeObject>, world) {
      if (!after) for (const component in standing.get(world, ref)) forgetRetry(world, component, ref);
    },
  },
  step(ref, world) {
    const deletion = deletions.get(world, ref);
    if (deletion) deleteOrRetry(world, ref, deletion.who, deletion.options, deletion.schedule);
  },
  blockers,
};
