import type { DecisiveChoice } from "@simsched/core/analysis/prove/counterexample";
import type { DistinctEnding } from "@simsched/core/analysis/prove/endings";
import type { ExpectationProof, ProofResult } from "@simsched/core/analysis/prove/prove";
import type { ChoiceKind } from "@simsched/core/engine/chooser";
import { groupBy } from "@simsched/core/objects/collections";
import { counted, listed } from "@simsched/core/objects/phrases";
import { worstStatus } from "@simsched/core/simulation/verdicts";
import { columns, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { statusWord, verdictTable } from "./verdict-table.ts";

export interface ProofView extends ProofResult {
  /** The start of a command line that plays this variant. */
  runCommand: string;
}

const MOST_ENDINGS_SHOWN = 5;

const WHAT_VARIES: Record<ChoiceKind, string> = {
  race: "which component acts first",
  retry: "when a retry fires",
  node: "ties between nodes",
  preemption: "ties between preemptions",
  deletion: "which equal pod is deleted",
  "policy-order": "the order of policies",
  expander: "ties between node groups",
  tie: "other arbitrary orders",
};

function paint({ verdict, declared }: ExpectationProof, text: string): string {
  if (verdict === "inconclusive") return yellow(text);
  if (verdict === "proved") return declared === "held" ? green(text) : red(`${text}!`);
  return declared === "held" ? red(`${text}!`) : text;
}

function describeChoice({ at, kind, subject, chosen, instead }: DecisiveChoice): string {
  const when = `At ${formatSeconds(at)}`;
  if (kind === "race") return `${when}, ${chosen} acted next; had ${instead} gone first, it would have held.`;
  return `${when}, chance (${WHAT_VARIES[kind]}) gave ${chosen} for ${subject}; with ${instead} it would have held.`;
}

function verdictRows(proof: ExpectationProof, runCommand: string): string[][] {
  const { name, verdict, detail, replay, always, choice, declared } = proof;
  if (verdict === "proved" && declared === "held") return [];
  const surprise = verdict === "proved" ? ", though this file says that it is violated" : "";
  return [
    [paint(proof, verdict), `${bold(name)}${always ? ", however chance falls" : ""}: ${detail}${surprise}`],
    ...(choice ? [["", describeChoice(choice)]] : []),
    ...(replay && (!always || declared === "held") ? [["", dim(`${runCommand} --replay ${replay}`)]] : []),
  ];
}

/** Only the workloads that end differently from one ending to another are described. */
function endingRows({ endings, endingCount }: ProofResult, verbose: boolean): string[][] {
  const layout = (ending: DistinctEnding, ref: string) => {
    const { ready = 0, desired = 0, nodes = {} } = ending.workloads[ref] ?? {};
    const places = Object.entries(nodes).map(([node, pods]) => `${node}:${pods}`);
    return `${ref} ${ready < desired ? `${ready} of ${desired} Ready, ` : ""}${places.length > 0 ? places.join(" ") : "on no node"}`;
  };
  const refs = [...new Set(endings.flatMap(({ workloads }) => Object.keys(workloads)))];
  const differing = refs.filter((ref) => new Set(endings.map((ending) => layout(ending, ref))).size > 1);
  const shown = endings
    .toSorted((a, b) => b.violated.length - a.violated.length)
    .slice(0, verbose ? undefined : MOST_ENDINGS_SHOWN);
  const rows = shown.map((ending) => {
    const violations = ending.violated.length > 0 ? [`violates ${listed(ending.violated)}`] : [];
    const replay = verbose ? [dim(`replay ${ending.replay}`)] : [];
    return [dim(ending.ending), [...differing.map((ref) => layout(ending, ref)), ...violations, ...replay].join("; ")];
  });
  return endingCount > shown.length ? [...rows, ["", dim(`and ${endingCount - shown.length} more`)]] : rows;
}

function variantSection(proof: ProofView, verbose: boolean): string[] {
  const { variant, explored, complete, endingCount, expectations, runCommand } = proof;
  const extent = `${complete ? "all" : "unfinished after"} ${counted(explored, "state")}, ${counted(endingCount, "ending")}`;
  const rows = [
    ...expectations.flatMap((entry) => verdictRows(entry, runCommand)),
    ...(endingCount > 1 ? endingRows(proof, verbose) : []),
  ];
  return [`${bold(variant)}  ${complete ? dim(extent) : yellow(extent)}`, ...columns(rows, 2)];
}

function scenarioSection(name: string, proofs: readonly ProofView[], verbose: boolean): string[] {
  const varied = [...new Set(proofs.flatMap((proof) => proof.varied))].map((kind) => WHAT_VARIES[kind]);
  const heldFixed = [...new Set(proofs.flatMap((proof) => proof.heldFixed))];
  const table = verdictTable(
    proofs.map(({ variant, expectations, status }) => ({
      variant,
      verdicts: new Map(expectations.map((entry) => [entry.name, paint(entry, entry.verdict)])),
      figures: {},
      status,
    })),
  );
  const scope = [
    ...paragraph("Varied: ", `${varied.join("; ") || "nothing is left to chance"}.`),
    ...paragraph("Held fixed: ", `the timeline; ${heldFixed.join("; ")}.`),
  ];
  return joined([
    [bold(name)],
    ...proofs.map((proof) => variantSection(proof, verbose)),
    table,
    [...noticeLines(proofs, verbose), ...scope.map(dim)],
  ]);
}

export function proofText(proofs: readonly ProofView[], verbose: boolean): string[] {
  const sections = [...groupBy(proofs, ({ scenario }) => scenario)].map(([name, variants]) =>
    scenarioSection(name, variants, verbose),
  );
  const asDeclared = proofs.filter(({ ok }) => ok).length;
  const advice = proofs.some(({ complete }) => !complete) ? "; a larger --budget lets a search go further" : "";
  return joined([
    ...sections,
    [`${statusWord(worstStatus(proofs))}: ${asDeclared} of ${counted(proofs.length, "variant")} as declared${advice}`],
  ]);
}
