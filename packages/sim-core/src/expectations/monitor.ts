// Follows one expectation through a run: opens and closes its window, and guards against a target that names nothing.

import type { KubeObject } from "../api/shapes/meta.ts";
import type { Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";
import { formatDuration } from "../support/duration.ts";
import { InputError, type Problem } from "../support/input-error.ts";
import { type Check, inconclusive, type Judgement, type RunEnd } from "./check.ts";
import { CHECKS, type CheckName, type Expectation } from "./expectation.ts";
import { noteLostPod } from "./lost-pods.ts";
import { Matches } from "./matches.ts";
import { RefusedRequests } from "./refused-requests.ts";
import { isNamed } from "./target.ts";
import { Window } from "./window.ts";

export interface ExpectationMonitor {
  readonly expectation: Expectation;
  readonly component: Component;
  /** Does not change the world. Throws `InputError` for an expectation that could not have failed. */
  judge(world: World, end: RunEnd): Judgement;
}

/** Keys of the component's own timers; no reference or subject begins with a colon. */
const OPEN = ":open";
const CLOSE = ":close";

/** These hold of any cluster in which nothing happens. */
const NEEDS_ACTIVITY = new Set<CheckName>(["scheduled", "available", "evictions", "event"]);

/** When the timeline's next entry is due. One that repeats has been played once, and does not count. */
export function nextEntryAtMs({ timers }: World): number | undefined {
  const due = timers.all().filter(({ kind, key }) => kind === "timeline" && !key.startsWith("repeat "));
  return due.length > 0 ? Math.min(...due.map(({ atMs }) => atMs)) : undefined;
}

/** `requested` is every object that the scenario creates or applies. */
export function monitorExpectation(
  expectation: Expectation,
  defaultFromMs: number,
  requested: readonly KubeObject[],
  check?: Check,
): ExpectationMonitor {
  const {
    name,
    args,
    untilMs = Number.POSITIVE_INFINITY,
    fromMs = defaultFromMs > untilMs ? 0 : defaultFromMs,
  } = expectation;
  const { target } = args;
  const window = new Window(name, fromMs, untilMs);
  const monitor = atExpectation(expectation, () =>
    (check ?? (CHECKS[expectation.check] as Check)).monitor(args, window),
  );
  const atClose = window.table<{ verdict: Judgement["verdict"]; message: string }>("at-close");
  const matches = target && new Matches(target, window, requested, monitor.takesAnyObject);
  const refused = target && new RefusedRequests(target, window, requested);
  const mayBeIdle =
    expectation.fromMs === undefined && defaultFromMs > untilMs && NEEDS_ACTIVITY.has(expectation.check);
  const sawEvent = window.table<true>("saw-event");

  const watches = { ...monitor.watches };
  if (matches) watches["*"] = (change, world) => matches.note(change, world);
  if (monitor.needsPods && (target?.by === "all" || target?.by === "selector")) {
    watches.Pod = (change, world) => {
      noteLostPod(change, world);
      monitor.watches?.Pod?.(change, world);
    };
  }

  const component: Component = {
    name: window.component,
    immediate: true,
    passive: true,
    watches,
    onEvent(event, world) {
      if (mayBeIdle && window.isOpen(world)) world.withoutFootprint(() => sawEvent.set(world, "", true));
      refused?.hear(event, world);
      monitor.onEvent?.(event, world);
    },
    start(world) {
      world.wakeAt(window.component, OPEN, fromMs);
      // This timer only makes the clock stop there.
      if (Number.isFinite(untilMs)) world.wakeAt(window.component, CLOSE, untilMs);
    },
    step(key, world) {
      if (key === OPEN) {
        window.open(world);
        monitor.open?.(world);
      } else if (key !== CLOSE) monitor.review!(key, world);
    },
    endInstant(world) {
      if (world.nowMs !== untilMs || !monitor.judgedAtClose) return;
      const { verdict, detail } = monitor.judge(world, { atRest: false, stuck: [] });
      atClose.set(world, "", { verdict, message: detail });
    },
  };

  /** Why a pass would say nothing. */
  function whyVacuous(world: World): string | undefined {
    if (target?.by === "all" && !matches!.hasAny(world)) return "there is no workload or pod to check";
    if (mayBeIdle && !sawEvent.get(world, "")) {
      const [closes, starts] = [untilMs, defaultFromMs].map(formatDuration);
      return `nothing happens before the window closes at ${closes}, and the timeline starts at ${starts}; if that is meant, give \`from: 0s\``;
    }
    const dueMs = nextEntryAtMs(world);
    if (dueMs === undefined || dueMs > untilMs) return undefined;
    return `the run ended before the timeline entry at ${formatDuration(dueMs)}; raise the scenario's \`until\`, or give this expectation one`;
  }

  function judge(world: World, end: RunEnd): Judgement {
    matches?.checkExceptions(world);
    const isUnmatched = target && isNamed(target) && !matches!.hasAny(world);
    const keptOut = isUnmatched || monitor.needsPods ? refused?.judge(world) : undefined;
    if (keptOut) return keptOut;
    if (isUnmatched) return matches!.judgeNone(end);
    if (!window.hasOpened(world))
      return inconclusive(`the run ended before the window opened at ${formatDuration(fromMs)}`);
    const closed = atClose.get(world, "");
    const judgement = closed ? { verdict: closed.verdict, detail: closed.message } : monitor.judge(world, end);
    const isCutShort = Number.isFinite(untilMs) && world.nowMs < untilMs && (!end.atRest || monitor.accrues);
    if (isCutShort && !judgement.irreversible) {
      return inconclusive(
        `the run ended before the window closed at ${formatDuration(untilMs)}; by then, ${judgement.detail}`,
      );
    }
    const reason = judgement.verdict === "held" ? whyVacuous(world) : undefined;
    if (reason) return inconclusive(reason);
    // A custom check's words are its author's.
    if (judgement.verdict === "inconclusive" || expectation.check === "custom") return judgement;
    return { ...judgement, window: monitor.seesOnlyClose ? window.describeClose() : window.describe() };
  }

  return { expectation, component, judge: (world, end) => atExpectation(expectation, () => judge(world, end)) };
}

function atExpectation<Result>({ name, location }: Expectation, act: () => Result): Result {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const placed = (problem: Problem) => ({ location, ...problem, message: `expectation ${name}: ${problem.message}` });
    throw new InputError(error.problems.map(placed));
  }
}
