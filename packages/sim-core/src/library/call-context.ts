// What every call starts from: one variant, and the caller's extensions in the engine's terms.
import * as z from "zod";
import { lintNotices } from "../analysis/lint/lint.ts";
import { choicesOfToken } from "../analysis/prove/replay-token.ts";
import { type Chooser, replayChooser, seededChooser } from "../engine/choices/chooser.ts";
import { BASE_VARIANT } from "../scenario/format/schema.ts";
import type { Locate, Scenario as ResolvedScenario, ScenarioSource } from "../scenario/scenario.ts";
import type { Extensions as EngineExtensions } from "../simulation/prepare.ts";
import { InputError } from "../support/input-error.ts";
import { engineStep } from "./adapters/admission-step.ts";
import { engineCheck } from "./adapters/check.ts";
import { pinnedNames } from "./adapters/pinned-names.ts";
import { enginePlugin } from "./adapters/plugin.ts";
import type { Extensions } from "./extensions.ts";
import { commonFields, seedField } from "./options.ts";
import { presentable } from "./present.ts";
import { backingOf, type Scenario } from "./scenario.ts";

export interface CommonOptions extends Extensions {
  /** Default `base`: the scenario as it stands. */
  variant?: string;
}

export interface SeededOptions extends CommonOptions {
  /** Decides what the real system leaves to chance. Default: the scenario's. */
  seed?: number;
}

export interface PlayOptions extends SeededOptions {
  /** A token from `prove`, in place of a seed. */
  replay?: string;
}

export const seededFields = { ...commonFields, seed: seedField };
export const playFields = { ...seededFields, replay: z.string().optional() };

export interface CallContext {
  source: ScenarioSource;
  scenario: ResolvedScenario;
  locate: Locate;
  extensions: EngineExtensions;
}

export const isExtended = ({ plugins = [], admissionSteps = [], checks = {} }: Extensions): boolean =>
  plugins.length + admissionSteps.length + Object.keys(checks).length > 0;

function engineExtensions(given: Extensions, scenario: ResolvedScenario): EngineExtensions {
  if (!isExtended(given)) return {};
  const { plugins = [], admissionSteps = [], checks = {} } = given;
  return {
    scheduler: { plugins: plugins.map(enginePlugin) },
    admissionSteps: admissionSteps.map((step) => engineStep(step, scenario)),
    checks: Object.fromEntries(Object.entries(checks).map(([name, check]) => [name, engineCheck(check)])),
    components: [pinnedNames],
  };
}

export async function inContext<Result>(
  handle: Scenario,
  options: SeededOptions,
  act: (context: CallContext) => Promise<Result>,
): Promise<Result> {
  const { source } = backingOf(handle);
  let locate: Locate | undefined;
  try {
    const { scenario: resolved, ...rest } = source.resolve(options.variant ?? BASE_VARIANT);
    locate = rest.locate;
    const scenario = { ...resolved, seed: options.seed ?? resolved.seed };
    return await act({ source, scenario, locate, extensions: engineExtensions(options, scenario) });
  } catch (error) {
    throw presentable(error, locate);
  }
}

export const withWarnings = (scenario: ResolvedScenario): ResolvedScenario => ({
  ...scenario,
  notices: [...scenario.notices, ...lintNotices(scenario)],
});

export function chooserFor({ scenario, source }: CallContext, { seed, replay }: PlayOptions): Chooser {
  if (replay === undefined) return seededChooser(scenario.seed);
  if (seed === undefined)
    return replayChooser(choicesOfToken(replay, scenario.variant, source.variants), scenario.seed);
  throw new InputError({ message: "a replay makes all of a run's choices, so it takes no seed", mend: "Give one." });
}
