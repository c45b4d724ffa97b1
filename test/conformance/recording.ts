// A case with what the real control plane made of it: one JSON line, which can be checked again with Node alone.

import { scenarioFromText } from "@simsched/core/scenario/load";
import type { Scenario } from "@simsched/core/scenario/scenario";
import type { JsonMap } from "@simsched/core/support/json";
import type { AdmissionCase } from "./admission-cases.ts";
import { type Answer, compareAnswer } from "./answer.ts";
import { type Applied, compareApplied } from "./applied.ts";
import type { ApplyCase } from "./cases/applies.ts";
import type { Ending } from "./ending.ts";
import { compareEndings, type Effort } from "./simulated.ts";

export type Recording = { id: string } & (
  | { scenario: JsonMap; endings: Ending[] }
  | { request: AdmissionCase; answer: Answer }
  | { apply: ApplyCase; applied: Applied }
);

export const resolved = (scenario: JsonMap): Scenario =>
  scenarioFromText(JSON.stringify(scenario)).resolve("base").scenario;

export const parseRecordings = (text: string): Recording[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export async function differencesFrom(recording: Recording, effort: Effort): Promise<string[]> {
  if ("applied" in recording) return compareApplied(recording.apply, recording.applied);
  if ("answer" in recording) return compareAnswer(recording.request, recording.answer);
  return (await compareEndings(resolved(recording.scenario), recording.endings, effort)).missed;
}
