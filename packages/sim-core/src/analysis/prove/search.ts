// Depth-first search of every choice that a scenario leaves open.

import { isPod } from "../../api/workload.ts";
import { withinBudget } from "../../engine/budget.ts";
import { type Choice, type ChoiceKind, replayChooser } from "../../engine/choices/chooser.ts";
import { Fingerprinter } from "../../engine/state/fingerprint.ts";
import { Footprint } from "../../engine/state/footprint.ts";
import { SCHEDULER } from "../../scheduler/queue/scheduling-queue.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { Simulation } from "../../simulation/simulation.ts";
import type { Hardest } from "./branching.ts";
import { Branching } from "./branching.ts";
import { ExhaustiveChooser } from "./exhaustive-chooser.ts";
import { afterIndependentSteps } from "./independent-steps.ts";
import { PartialOrderReduction } from "./partial-order.ts";
import type { Symmetry } from "./symmetry.ts";

export interface SearchOptions {
  symmetry: Symmetry;
  /** Each can be turned off, to test that it loses nothing. */
  reductions: { merging: boolean; lanes: boolean };
  /** Asked before each state, with their number so far. A promise lets other work have a turn. */
  shouldStop(explored: number): boolean | Promise<boolean>;
  /** Called for each run that ends, with a function that gives the choices that led there. */
  onEnd(simulation: Simulation, choices: () => number[]): void;
}

export interface SearchOutcome {
  explored: number;
  complete: boolean;
  varied: Set<ChoiceKind>;
  hardest: Hardest;
}

interface ChoicePath {
  choices: number[];
  before: ChoicePath | undefined;
}

interface State {
  simulation: Simulation;
  trail: ChoicePath;
  depth: number;
  isOver: boolean;
  /** A ready task has been passed over in this instant, so from here on the lanes' assumption must be checked. */
  contested: boolean;
}

/** A Map holds 2^24 entries, and the process should not run out of memory first. */
const MOST_STATES = 12_000_000;
const MOST_PODS_TO_RENAME = 200;

function choicesOf(last: ChoicePath): number[] {
  const parts: number[][] = [];
  for (let trail: ChoicePath | undefined = last; trail; trail = trail.before) parts.push(trail.choices);
  return parts.reverse().flat();
}

/** Finding twins means going through all of them at each state, and in a large cluster nearly all stay as they are. */
function fingerprinterFor({ existing }: Prepared, { nodeClasses, fixedNames }: Symmetry): Fingerprinter {
  const pods = existing.filter(isPod);
  return pods.length > MOST_PODS_TO_RENAME
    ? new Fingerprinter({ fixedNames, keptNames: new Set(pods.map(({ metadata }) => metadata.name)) })
    : new Fingerprinter({ fixedNames, interchangeableNodes: new Set(nodeClasses.keys()) });
}

export async function search(prepared: Prepared, options: SearchOptions): Promise<SearchOutcome> {
  const { symmetry, reductions, shouldStop, onEnd } = options;
  const { seed } = prepared.scenario;
  const { budget } = prepared.wiring;
  const fingerprinter = fingerprinterFor(prepared, symmetry);
  const lanes = new PartialOrderReduction(symmetry);
  const varied = new Set<ChoiceKind>();
  const branching = new Branching();
  let explored = 0;

  /** Loading a large cluster takes longer than a pass through what moves in it. */
  let onlyStart: State | undefined;

  function* starts(): Generator<State> {
    if (onlyStart) return yield onlyStart;
    const chooser = new ExhaustiveChooser([], seed, varied);
    do {
      const simulation = new Simulation(prepared, chooser);
      const isOver = !simulation.reachWork();
      const trail = { choices: chooser.taken, before: undefined };
      const start = { simulation, trail, depth: 0, isOver, contested: false };
      if (trail.choices.length === 0) onlyStart = start;
      yield start;
    } while (chooser.advance());
  }

  function* successors(state: State): Generator<State> {
    const { world } = state.simulation;
    const readyCount = world.ready.length;
    const atOnce = reductions.lanes && !state.contested && afterIndependentSteps(state.simulation);
    if (atOnce) {
      const { simulation, choices, isOver } = atOnce;
      varied.add("race");
      yield { simulation, trail: { choices, before: state.trail }, depth: state.depth + 1, isOver, contested: false };
      return;
    }
    const positions = reductions.lanes ? lanes.persistentSet(world) : [...Array(readyCount).keys()];
    const contested =
      state.contested || positions.length < readyCount || (reductions.lanes && lanes.sharesQueue(world));
    const isNeeded = (choice: Choice, option: number) => {
      const { kind, subject, label } = choice;
      const isQueue = kind === "queue" && subject === SCHEDULER;
      if (isQueue && reductions.lanes && !lanes.areRivals(label(0), label(option), world)) return false;
      if (kind !== "race") branching.noteChoice(world, choice, option);
      return true;
    };
    if (positions.length > 1) for (const position of positions) branching.note(world, world.ready.at(position).key);
    for (const position of positions) {
      const lane = contested ? lanes.laneOf(world.ready.at(position), world) : undefined;
      const chooser = new ExhaustiveChooser(readyCount > 1 ? [position] : [], seed, varied, isNeeded);
      do {
        const simulation = state.simulation.fork(chooser);
        if (lane !== undefined) simulation.world.footprint = new Footprint();
        simulation.step();
        if (lane !== undefined) lanes.record(world, lane, simulation.world.footprint!);
        simulation.world.footprint = undefined;
        const isOver = !simulation.reachWork();
        const trail = { choices: chooser.taken, before: state.trail };
        const sameInstant = simulation.world.nowMs === world.nowMs;
        yield { simulation, trail, depth: state.depth + 1, isOver, contested: contested && sameInstant };
      } while (chooser.advance());
    }
  }

  const finish = ({ simulation, trail }: State) =>
    onEnd(simulation.fork(replayChooser([], seed)).run(), () => choicesOf(trail));

  /** False when it was stopped. */
  async function pass(): Promise<boolean> {
    const depthOf = new Map<string, number>();
    const path: string[] = [];
    for (const stack = [starts()]; stack.length > 0; ) {
      const pause = budget.pause?.();
      if (pause) await pause;
      if ((await shouldStop(explored)) || budget.used() >= 1 || depthOf.size >= MOST_STATES) return false;
      const { value: state, done } = stack.at(-1)!.next();
      if (done) {
        stack.pop();
        continue;
      }
      if (reductions.merging) {
        const key = `${fingerprinter.of(state.simulation.world)}${+state.contested}${+state.isOver}`;
        const seenAt = depthOf.get(key);
        // A state that follows from itself is a loop that takes no time; running it shows whether it ends.
        if (seenAt !== undefined && seenAt < state.depth && path[seenAt] === key) {
          if (state.contested) lanes.joinReady(state.simulation.world);
          finish(state);
        }
        if (seenAt !== undefined) continue;
        depthOf.set(key, state.depth);
        path[state.depth] = key;
      }
      explored++;
      if (state.isOver) finish(state);
      else stack.push(successors(state));
    }
    return true;
  }

  for (;;) {
    lanes.joinedAny = false;
    const complete = (await withinBudget(pass)) ?? false;
    if (!complete || !lanes.joinedAny) return { explored, complete, varied, hardest: branching.hardest };
  }
}
