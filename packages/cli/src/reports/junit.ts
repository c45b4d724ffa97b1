// A suite per scenario and a case per variant and expectation. Inconclusive is an error, never a skip: it is not ok.
import { countOf, formatLocation } from "@simsched/core/internal";
import { safeText } from "../safe-text.ts";
import { type Cell, detailWithCommand, INTERRUPTED, type ResultTable } from "./result-table.ts";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML has no way to write these code points, not even as entities. */
const NOT_XML = /[\ufffe\uffff]|\p{Surrogate}/gu;

const xml = (text: string) =>
  safeText(text)
    .replace(NOT_XML, "\ufffd")
    .replace(/[&<>"]/g, (character) => ENTITIES[character]!);

function attributes(values: Record<string, string | number | undefined>): string {
  return Object.entries(values)
    .flatMap(([name, value]) => (value === undefined ? [] : ` ${name}="${xml(String(value))}"`))
    .join("");
}

const counts = (cells: readonly Cell[]) => ({
  tests: cells.length,
  failures: countOf(cells, ({ status }) => status === "failed"),
  errors: countOf(cells, ({ status }) => status === "inconclusive"),
});

function testCase(classname: string, cell: Cell): string[] {
  const { name, verdict, status, detail, location } = cell;
  const tag = { ok: "system-out", failed: "failure", inconclusive: "error" }[status];
  const summary = status === "ok" ? "" : attributes({ type: verdict, message: detail });
  // The schema gives a case no attribute for its file or line.
  const place = location ? `\nat ${xml(formatLocation(location))}` : "";
  return [
    `    <testcase${attributes({ classname, name })}>`,
    `      <${tag}${summary}>${xml(`${verdict}: ${detailWithCommand(cell)}`)}${place}</${tag}>`,
    "    </testcase>",
  ];
}

const INTERRUPTION: ResultTable = {
  scenario: "simsched",
  notes: [],
  rows: [
    {
      variant: "all",
      status: "inconclusive",
      figures: {},
      cells: [{ name: "finishes", verdict: "interrupted", status: "inconclusive", isMet: false, detail: INTERRUPTED }],
    },
  ],
};

export function junitReport(given: readonly ResultTable[], interrupted: boolean): string {
  const sheets = interrupted ? [...given, INTERRUPTION] : given;
  const cellsOf = ({ rows }: ResultTable) => rows.flatMap(({ cells }) => cells);
  const suite = (table: ResultTable) => [
    `  <testsuite${attributes({ name: table.scenario, ...counts(cellsOf(table)) })}>`,
    ...table.rows.flatMap(({ variant, cells }) =>
      cells.flatMap((cell) => testCase(`${table.scenario}.${variant}`, cell)),
    ),
    `    <system-out>${table.notes.map(xml).join("\n")}</system-out>`,
    "  </testsuite>",
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes({ name: "simsched", ...counts(sheets.flatMap(cellsOf)) })}>`,
    ...sheets.flatMap(suite),
    "</testsuites>\n",
  ].join("\n");
}
