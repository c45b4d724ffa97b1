// Follows one expectation through a run: opens and closes its window, and guards against a target that names nothing.
import type { Change, Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";
import { formatDuration } from "../objects/duration.ts";
import { InputError, type Problem } from "../objects/input-error.ts";
import { controllerRefOf } from "../objects/ref.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import { isPod, isWorkload } from "../objects/workload.ts";
import { type Check, inconclusive, type Judgement, type RunEnd, violatedForGood } from "./check.ts";
import { CHECKS, type Expectation } from "./expectation.ts";
import { RefusedRequests } from "./refused-requests.ts";
import { describeTarget, names } from "./target.ts";
import { Window } from "./window.ts";

export interface Follower {
  readonly expectation: Expectation;
  readonly component: Component;
  /** Does not change the world. Throws `InputError` for an expectation that could not have failed. */
  judge(world: World, end: RunEnd): Judgement;
}

/** Keys of the component's own timers; no reference or subject begins with a colon. */
const OPEN = ":open";
const CLOSE = ":close";

/** `requested` is every object that the scenario creates or applies. */
export function follow(
  expectation: Expectation,
  defaultFromMs: number,
  requested: readonly KubeObject[],
  check?: Check,
): Follower {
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
  const matched = window.table<true>("matched");
  const mustMatch = target?.by === "ref" || target?.by === "selector" ? target : undefined;
  const refused = target && new RefusedRequests(target, window, requested);

  function noteMatch({ after }: Change<KubeObject>, world: World): void {
    // It only ever turns true, so the order of steps cannot matter to it.
    world.untraced(() => {
      if (!after || matched.get(world, "")) return;
      if (!monitor.takesAnyObject && !isPod(after) && !isWorkload(after)) return;
      // A node owns its mirror pods, but whoever names it means more than those.
      const owner = controllerRefOf(after);
      const isOwnedByTarget = mustMatch!.by === "ref" && owner === mustMatch!.ref && !owner.startsWith("Node/");
      if (isOwnedByTarget || names(mustMatch!, after)) matched.set(world, "", true);
    });
  }

  const component: Component = {
    name: window.component,
    immediate: true,
    passive: true,
    watches: mustMatch ? { ...monitor.watches, "*": noteMatch } : monitor.watches,
    hears(event, world) {
      refused?.hear(event, world);
      monitor.hears?.(event, world);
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

  function judge(world: World, end: RunEnd): Judgement {
    const isUnmatched = mustMatch && !matched.get(world, "");
    const keptOut = isUnmatched || monitor.needsPods ? refused?.judge(world) : undefined;
    if (keptOut) return keptOut;
    if (isUnmatched) return judgeUnmatched(describeTarget(mustMatch), end);
    if (!window.hasOpened(world))
      return inconclusive(`the run ended before the window opened at ${formatDuration(fromMs)}`);
    const closed = atClose.get(world, "");
    const judgement = closed ? { verdict: closed.verdict, detail: closed.message } : monitor.judge(world, end);
    const isCutShort = Number.isFinite(untilMs) && world.nowMs < untilMs && (!end.atRest || monitor.accrues);
    if (!isCutShort || judgement.irreversible) return judgement;
    return inconclusive(
      `the run ended before the window closed at ${formatDuration(untilMs)}; by then, ${judgement.detail}`,
    );
  }

  return { expectation, component, judge: (world, end) => atExpectation(expectation, () => judge(world, end)) };
}

function judgeUnmatched(target: string, { stuck }: RunEnd): Judgement {
  const refusal = stuck.find(({ problem, workload }) => problem === "refused" && workload === target);
  if (refusal) return violatedForGood(`${target} was never created. ${refusal.summary}`);
  throw new InputError({
    message: `nothing in this scenario matches the target: ${target}`,
    mend: "Name a pod or workload, or their labels. Outside `default`, a reference needs its namespace: kind/namespace/name.",
  });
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
