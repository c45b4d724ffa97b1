// All that the page is drawn from. It is plain data, and holds nothing that the page does not show.
import type { Playback, RunResult, Status, VariantChange, Wait } from "@simsched/core/internal";
import type { ResultTable } from "../result-table.ts";

export const ROOT_ID = "report";
/** The element that holds the `PageData`, as gzipped JSON in base64. */
export const DATA_ID = "report-data";

export type Tone = "good" | "bad" | "unsure";

export interface NamedPlayback extends Playback {
  /** What links and menus call it. */
  name: string;
  /** What it shows, where the name does not say. */
  caption?: string;
  /** The workload that it is about, which is drawn first. */
  workload?: string;
  /** The flags with which `simsched explain` plays the same run, if there are any. */
  explainFlags?: string;
}

export interface Counterexample {
  /** The expectations that it violates. */
  violates: string[];
  /** Sentences on what it takes. */
  conditions: string[];
  command: string;
  playback?: string;
}

export interface Waiting {
  workload: string;
  /** `1 of 2 Ready`. */
  standing: string;
  waits: Wait[];
}

/** What there is to say of a variant besides its cells. */
export interface Outcome {
  caption: string;
  waiting: Waiting[];
  loop?: RunResult["loop"];
  counterexamples: Counterexample[];
  /** Pairs of a label and a sentence. */
  facts: string[][];
}

export interface ScenarioPart {
  table: ResultTable;
  /** The answer in a sentence or two. */
  headline: string;
  /** One for each row of the table. */
  outcomes: Outcome[];
  playbacks: NamedPlayback[];
}

/** One way in which a finding comes about. */
export interface FindingCase {
  heading: string;
  detail: string;
  causes: Wait[];
}

/** Of a drill or a diff. */
export interface FindingCard {
  title: string;
  label: string;
  tone: Tone;
  /** `1 of 2 Ready`, `down for 5s`. */
  standing: string;
  /** What to do about it, and what that changes. */
  advice?: string;
  changes?: VariantChange[];
  /** Pairs of a label and a sentence. */
  facts: string[][];
  cases: FindingCase[];
  /** By name: the finding as it happens, and the same with its fix. */
  playback?: string;
  fixedPlayback?: string;
  isOpen: boolean;
}

export interface FindingsPart {
  /** What is stuck before anything is tried. */
  earlier: Waiting[];
  sections: { heading: string; cards: FindingCard[] }[];
  playbacks: NamedPlayback[];
  triedByKind: Record<string, number>;
  notes: string[];
}

export interface PageData {
  command: "run" | "prove" | "drill" | "diff";
  version: string;
  title: string;
  status: Status;
  /** The result in a line. */
  closing: string;
  interrupted: boolean;
  /** The ids of what could change the result, and is neither simulated nor assumed away. */
  unmodelled: string[];
  scenarios: ScenarioPart[];
  findings?: FindingsPart;
}
