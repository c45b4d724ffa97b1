// The finding of a drill or a diff, written as a scenario and played. A run is drawn only if it shows the finding.

import { replayChooser } from "../../engine/choices/chooser.ts";
import type { Resolved, ScenarioSource } from "../../scenario/scenario.ts";
import { prepare } from "../../simulation/prepare.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";
import { incidentOf, type Staging } from "../diff/fixes.ts";
import type { DiffFinding } from "../diff/result.ts";
import { withFix } from "../drill/groups/reproduction.ts";
import type { DrillGroup } from "../drill/result.ts";
import { ScenarioSamples } from "../sampling/scenario-samples.ts";
import type { Playback } from "./playback.ts";
import { type PlaybackOptions, recordPlayback } from "./record-playback.ts";

type Limits = PlaybackOptions["limits"];

const MOST_SAMPLES = 32;
/** Shared among the samples, each of which loads the whole cluster. */
const MOST_PODS = 20_000;
/** Long enough for a Deployment to pass its default progress deadline. */
const AFTERMATH_MS = 15 * MINUTE_MS;

/** Undefined for what a scenario cannot say, such as the loss of a node that the autoscaler may not add. */
async function unlessInvalid<Result>(work: () => Result | Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The first sample of which `shows` is true, played to its end. Undefined if there is none. */
function playbackShowing(
  resolve: () => Resolved,
  shows: (ended: Simulation) => boolean,
  limits: Limits,
): Promise<Playback | undefined> {
  return unlessInvalid(async () => {
    const { scenario, locate } = resolve();
    let [samples, pods] = [0, 0];
    for (const { simulation, choices } of new ScenarioSamples(await prepare(scenario))) {
      if (await unlessInvalid(() => shows(simulation.run()))) {
        const { noiseSeed } = simulation.world.chooser;
        return recordPlayback(scenario, { newChooser: () => replayChooser(choices, noiseSeed), locate, limits });
      }
      pods += simulation.world.store.count("Pod");
      if (++samples >= MOST_SAMPLES || pods >= MOST_PODS) break;
    }
    return undefined;
  });
}

const violatesFirst = (ended: Simulation) => ended.judgements()[0]!.verdict === "violated";

export const playDrillGroup = (source: ScenarioSource, variant: string, { replay }: DrillGroup, limits: Limits) =>
  playbackShowing(() => source.resolve(variant, replay), violatesFirst, limits);

/** The first run, whatever it shows: to pick one that goes well would flatter the fix. */
export function playDrillFix(source: ScenarioSource, variant: string, { replay, fix }: DrillGroup, limits: Limits) {
  return playbackShowing(
    () => source.resolve(variant, withFix(replay, fix!.variant)),
    () => true,
    limits,
  );
}

export function playDiffFinding(staging: Staging, seed: number, finding: DiffFinding, limits: Limits) {
  const { source, variant, deployMs } = staging;
  const incident = incidentOf(finding, staging);
  const until = formatDuration(deployMs + Math.ceil(finding.downtime ?? 0) * SECOND_MS + AFTERMATH_MS);
  const isStuck = (ended: Simulation) => ended.ending().blockers.some(({ workload }) => workload === finding.workload);
  const shows = incident.expect.length > 0 ? violatesFirst : isStuck;
  return playbackShowing(() => source.resolve(variant, { ...incident, seed, until }), shows, limits);
}
