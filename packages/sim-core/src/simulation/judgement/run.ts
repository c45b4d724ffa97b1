// What judging reads of a run, and what it gives.
import type { Notice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import type { Judgement } from "../../expectations/check.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import type { Ending } from "../ending/ending.ts";
import type { Prepared } from "../prepared.ts";
import type { Declared } from "../verdict.ts";
import type { Question } from "./impact.ts";

/** The part of a `Simulation` that only reads. */
export interface Run {
  readonly prepared: Prepared;
  readonly world: World;
  readonly ranAway: boolean;
  ending(): Ending;
  notices(): Notice[];
}

export interface ExpectationJudgement extends Judgement {
  name: string;
  declared: Declared;
  excused?: true;
  location?: SourceLocation;
  /** What is not modelled and could change the verdict. */
  against: readonly Notice[];
}

/** Makes a judgement inconclusive where something that is not modelled could change the answer to its question. */
export type Qualify = (judgement: Judgement, question: Question) => Judgement & { against: readonly Notice[] };
