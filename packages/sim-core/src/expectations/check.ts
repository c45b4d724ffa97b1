// How a kind of expectation plugs in. Like a component, a monitor keeps its state in tables, so it forks with the run.
import type * as z from "zod";
import type { Blocker } from "../engine/blocker.ts";
import type { Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";
import type { Window } from "./window.ts";

/** The expectation that every run has, after its own. */
export const NOTHING_STUCK = "nothing-newly-stuck";

export type Verdict = "held" | "violated" | "inconclusive";

export interface Judgement {
  verdict: Verdict;
  detail: string;
  /** A violation that more time could not have mended. */
  irreversible?: boolean;
  /** The time that it speaks of: `from 5m on`, `at 4m`. */
  window?: string;
}

export const held = (detail: string): Judgement => ({ verdict: "held", detail });
export const violated = (detail: string): Judgement => ({ verdict: "violated", detail });
export const violatedForGood = (detail: string): Judgement => ({ verdict: "violated", detail, irreversible: true });
export const inconclusive = (detail: string): Judgement => ({ verdict: "inconclusive", detail });

/** How the run ended, as far as a verdict depends on it. */
export interface RunEnd {
  /** Nothing more would happen, however long the run went on. */
  atRest: boolean;
  /** What is known to be held up for good. */
  stuck: readonly Blocker[];
}

export interface CheckMonitor extends Pick<Component, "watches" | "onEvent"> {
  /** Called as the window opens, before anything else happens at that instant. */
  open?(world: World): void;
  /** Called straight after the step in which the monitor asked for it with `window.review`. */
  review?(key: string, world: World): void;
  /** Judged when the window closes, and not when the run ends. */
  readonly judgedAtClose?: boolean;
  /** It looks at that one moment, and at no earlier one. */
  readonly seesOnlyClose?: boolean;
  /** Its target need not be a pod or a workload. */
  readonly takesAnyObject?: boolean;
  /** It could not hold of an object that admission kept out. */
  readonly needsPods?: boolean;
  /** What it measures grows while the cluster is at rest, so the run must reach the window's close. */
  readonly accrues?: boolean;
  /** Throws `InputError` when there was nothing to judge. */
  judge(world: World, end: RunEnd): Judgement;
}

export interface Check<Args = unknown> {
  readonly schema: z.ZodType<Args>;
  monitor(args: Args, window: Window): CheckMonitor;
}

export const defineCheck = <Args>(check: Check<Args>): Check<Args> => check;
