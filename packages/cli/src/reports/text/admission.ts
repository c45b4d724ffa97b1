// What admission did to each object, rule by rule.

import {
  type AdmissionReport,
  type AdmissionResult,
  counted,
  countOf,
  formatLocation,
  idsToAssume,
  ROUTINE_RULES,
  type RuleChanges,
} from "@simsched/core/internal";
import { stringify } from "yaml";
import { HIDDEN, masked } from "../masking.ts";
import { indented, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";

const LONGEST_INLINE = 60;

function fieldLines({ field, path, before, after }: RuleChanges["fields"][number], kind: string): string[] {
  if (after === undefined) return [red(`- ${field}`)];
  const value = masked(after, path, kind);
  const inline = (shown: unknown) =>
    stringify(shown, { collectionStyle: "flow", lineWidth: 0 }).trim().replace(/\n\s*/g, " ");
  const old = path.includes("annotations") ? HIDDEN : masked(before, path, kind);
  const [paint, head] = before === undefined ? [green, `+ ${field}:`] : [yellow, `~ ${field}: ${inline(old)} ->`];
  if (typeof value !== "object" || inline(value).length <= LONGEST_INLINE) return [paint(`${head} ${inline(value)}`)];
  return [
    head,
    ...indented(stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd().split("\n"), 4),
  ].map(paint);
}

function changeLines({ rule, location, fields }: RuleChanges, kind: string, verbose: boolean): string[] {
  if (ROUTINE_RULES.has(rule) && !verbose) {
    const names = new Set(fields.map(({ path }) => path.findLast((key) => typeof key === "string")));
    return paragraph("", dim(`${rule}: ${[...names].join(", ")}`));
  }
  const head = location ? `${rule}  ${dim(formatLocation(location))}` : rule;
  return [head, ...indented(fields.flatMap((field) => fieldLines(field, kind)))];
}

function refusalLines({ message, refusedBy }: AdmissionResult): string[] {
  if (message === null || !refusedBy) return [];
  const lines = message.split("\\n").filter((line) => line.trim() !== "");
  const sources = [...new Set(refusedBy.locations.map(formatLocation))].map(dim);
  return [red(`refused by ${refusedBy.rule}`), ...indented([...lines, ...sources])];
}

function resultLines(result: AdmissionResult, title: string, verbose: boolean): string[] {
  const { admitted, object, changes, audits, pod } = result;
  return [
    `${admitted ? green("admitted") : red("REFUSED")}  ${title}`,
    ...indented([
      ...changes.flatMap((change) => changeLines(change, object.kind, verbose)),
      ...audits.flatMap(({ rule, message }) => paragraph(`${yellow("audit")}  `, `${rule}: ${message}`)),
      ...refusalLines(result),
      ...(pod ? resultLines(pod, bold("its pod"), verbose) : []),
    ]),
  ];
}

export function admissionText(report: AdmissionReport, verbose: boolean): string[] {
  const { results } = report;
  const unmodelled = idsToAssume([report]);
  const admitted = countOf(results, (result) => result.admitted);
  const podless = countOf(results, ({ pod }) => pod?.admitted === false);
  const caveats = [
    ...(podless > 0 ? [`the pods of ${counted(podless, "workload")} are refused`] : []),
    ...(unmodelled.length > 0 ? [`${counted(unmodelled.length, "thing")} could not be evaluated`] : []),
  ];
  return joined([
    ...results.map((result) => resultLines(result, bold(result.ref), verbose)),
    noticeLines([report], verbose),
    [
      [
        `${admitted} of ${counted(results.length, "object")} admitted`,
        ...caveats,
        `Kubernetes ${report.kubernetes}`,
      ].join("; "),
    ],
  ]);
}
