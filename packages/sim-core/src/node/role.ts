// Sorts files by what they hold, mostly without parsing them.

import { isOperatorModel, MODEL_TYPE } from "../controllers/operators/model.ts";
import { Findings } from "../scenario/findings.ts";
import { documentsIn, isScenario, isSnapshot } from "../scenario/text/documents.ts";
import { type OwnOutput, ownOutputOf } from "../scenario/text/own-output.ts";
import { isExport } from "./export-header.ts";

export type Role = "manifests" | "snapshot" | "scenario" | "export" | OwnOutput;

/** A file that says so wrongly is still read as what it is. */
const OWN_MARK = /(?:^|[{,]\s*)["']?(?:apiVersion["']?\s*:\s*["']?simsched\/|kind["']?\s*:\s*["']?Scenario\b)/m;
/** How simsched starts a document. It spares parsing a large one, and still holds for one that was cut short. */
const OWN_START = /^[\s{]*["']?apiVersion["']?\s*:\s*["']?(simsched\/v1)["']?[\s,]*["']?kind["']?\s*:\s*["']?(\w+)/;
const SCHEMA_START = /^\s*\{\s*"title"\s*:\s*"simsched scenario"/;

function firstDocument(file: string, text: string): unknown {
  const [, apiVersion, kind] = OWN_START.exec(text) ?? [];
  if (kind && !isOperatorModel({ apiVersion, kind })) return { apiVersion, kind };
  const values = Array.from(documentsIn(file, text, new Findings()), ({ value }) => value);
  // Models may stand among manifests, and are read as those are.
  return values.some(isOperatorModel) ? (values.find(isScenario) ?? MODEL_TYPE) : values[0];
}

export function roleOf(file: string, text: string): Role {
  if (SCHEMA_START.test(text)) return "report";
  if (!text.includes("simsched/v") && !text.includes("Scenario")) return "manifests";
  if (!OWN_START.test(text) && !OWN_MARK.test(text)) return "manifests";
  const document = firstDocument(file, text);
  if (isSnapshot(document)) return "snapshot";
  if (isOperatorModel(document)) return "manifests";
  return ownOutputOf(document) ?? (isExport(text) ? "export" : "scenario");
}
