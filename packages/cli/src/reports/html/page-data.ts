// All that the page is drawn from. It is plain data, and holds nothing that the page does not show.
import type { Playback, RunResult, Status, Wait } from "@simsched/core/internal";
import type { ResultTable } from "../result-table.ts";

export const ROOT_ID = "report";
/** The element that holds the `PageData`, as gzipped JSON in base64. */
export const DATA_ID = "report-data";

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
  /** Pairs of a label and a sentence. */
  facts: string[][];
}

export interface ScenarioPart {
  table: ResultTable;
  /** One for each row of the table. */
  outcomes: Outcome[];
  playbacks: Playback[];
}

export interface DrillGroup {
  workload: string;
  label: string;
  /** `lasting` does not mend itself; `accepted` is in the baseline. */
  kind: "lasting" | "passing" | "accepted" | "resolved";
  /** Of a diff: the changed line, and what mends it. */
  causedBy?: string;
  fix?: string;
  triggers: string[];
  /** These tell of its worst trial. */
  trial: string;
  detail: string;
  standing: string;
  causes: Wait[];
}

export interface DrillPart {
  triedByKind: Record<string, number>;
  groups: DrillGroup[];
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
  drill?: DrillPart;
}
