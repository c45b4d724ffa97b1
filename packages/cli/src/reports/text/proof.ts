import { type DistinctEnding, type ExpectationProof, groupBy, listed, type ProofResult } from "@simsched/core/internal";
import {
  describeChoice,
  describeDelays,
  extentOf,
  isCertified,
  isUnfinished,
  type ProofView,
  proofCell,
  proofTable,
  reasoningOf,
  replayCommand,
  scopeOf,
} from "../proof-table.ts";
import { closingLine } from "./closing.ts";
import { columns, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, yellow } from "./style.ts";
import { verdictTable, verdictWord } from "./verdict-table.ts";

const MOST_ENDINGS_SHOWN = 5;

const isProvedBySearch = ({ method, declared, excused }: ExpectationProof) =>
  method === "search" && declared === "held" && !excused;

/** They all have the same to say, so they share a row. */
function searchedRows({ expectations }: ProofResult): string[][] {
  const proved = expectations.filter(isProvedBySearch);
  const names = listed(
    proved.map(({ name }) => bold(name)),
    proved.length,
  );
  return proved.length > 0 ? [[verdictWord(proofCell(proved[0]!)), `${names}: ${proved[0]!.detail}`]] : [];
}

function verdictRows(proof: ExpectationProof, view: ProofView): string[][] {
  const { name, replay, always, choice, delays, declared } = proof;
  if (proof.excused || isProvedBySearch(proof)) return [];
  const cell = proofCell(proof);
  return [
    [verdictWord(cell), `${bold(name)}${always ? ", in every run" : ""}: ${cell.detail}`],
    ...(choice && choice.kind !== "delay" ? [["", describeChoice(choice)]] : []),
    ...(delays ? [["", describeDelays(delays)]] : []),
    ...(replay && (!always || declared === "held") ? [["", dim(replayCommand(view, replay))]] : []),
  ];
}

/** Only the workloads that end differently from one ending to another are described. */
function endingRows({ endings, endingCount }: ProofResult, verbose: boolean): string[][] {
  const layout = (ending: DistinctEnding, ref: string) => {
    const { ready = 0, desired = 0, nodes = {} } = ending.workloads[ref] ?? {};
    const places = Object.entries(nodes).map(([node, pods]) => `${pods} on ${node}`);
    return `${ref}: ${ready < desired ? `${ready} of ${desired} Ready, ` : ""}${places.join(", ") || "on no node"}`;
  };
  const refs = [...new Set(endings.flatMap(({ workloads }) => Object.keys(workloads)))];
  const differing = refs.filter((ref) => new Set(endings.map((ending) => layout(ending, ref))).size > 1);
  const shown = endings
    .toSorted((a, b) => b.violated.length - a.violated.length)
    .slice(0, verbose ? undefined : MOST_ENDINGS_SHOWN);
  // What all endings share may be about a workload that is not described here.
  const isSameKind = endings.every(({ ending }) => ending === endings[0]!.ending);
  const rows = shown.map((ending) => {
    const violations = ending.violated.length > 0 ? [`violates ${listed(ending.violated)}`] : [];
    const replay = verbose ? [dim(`replay ${ending.replay}`)] : [];
    return [
      dim(isSameKind ? "can end" : ending.ending),
      [...differing.map((ref) => layout(ending, ref)), ...violations, ...replay].join("; "),
    ];
  });
  return endingCount > shown.length ? [...rows, ["", dim(`and ${endingCount - shown.length} more`)]] : rows;
}

function variantSection(proof: ProofView, verbose: boolean): string[] {
  const { variant, complete, endingCount, expectations } = proof;
  const extent = extentOf(proof);
  const rows = [
    ...expectations.flatMap((entry) => verdictRows(entry, proof)),
    ...searchedRows(proof),
    ...reasoningOf(proof).map(([label, text]) => [dim(label), text]),
    ...(endingCount > 1 && (complete || !isCertified(proof)) ? endingRows(proof, verbose) : []),
  ];
  return [`${bold(variant)}  ${isUnfinished(proof) ? yellow(extent) : dim(extent)}`, ...columns(rows, 2)];
}

function scenarioSection(proofs: readonly ProofView[], verbose: boolean): string[] {
  const scope = scopeOf(proofs).flatMap((line) => paragraph("", line));
  return joined([
    [bold(proofs[0]!.scenario)],
    ...proofs.map((proof) => variantSection(proof, verbose)),
    verdictTable(proofTable(proofs).rows),
    [...noticeLines(proofs, verbose), ...scope.map(dim)],
  ]);
}

export function proofText(proofs: readonly ProofView[], interrupted: boolean, verbose: boolean): string[] {
  const scenarios = [...groupBy(proofs, ({ scenario }) => scenario).values()];
  const advice = !interrupted && proofs.some(isUnfinished) ? "; a larger --budget searches further" : "";
  const closing = paragraph("", closingLine(proofs, "variant", "", interrupted) + advice);
  return joined([...scenarios.map((variants) => scenarioSection(variants, verbose)), closing]);
}
