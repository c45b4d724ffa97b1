import { expect, test } from "vitest";
import { githubAnnotations } from "./github.ts";
import { junitReport } from "./junit.ts";

const location = { file: "s.yaml", line: 3, column: 5 };
const cellOf = (status, at) => ({ name: `${status}-${at}`, verdict: status, status, detail: "<why>", location });

function tableOf(scenario, counts) {
  const cells = Object.entries(counts).flatMap(([status, length]) =>
    Array.from({ length }, (_, at) => cellOf(status, at)),
  );
  return { scenario, notes: ["a note"], rows: [{ variant: "base", status: "failed", cells, figures: {} }] };
}

test("GitHub gets ten errors, failures first and some of each scenario, and is told how many more there are", () => {
  const tables = [tableOf("a", { inconclusive: 3, failed: 12, ok: 2 }), tableOf("b", { failed: 1 })];
  const lines = githubAnnotations(tables).trimEnd().split("\n");
  expect(lines.slice(0, 10)).toEqual(Array(10).fill(expect.stringMatching(/^::error .* failed::/)));
  expect(lines[1]).toContain("title=b%2C base");
  expect(lines.slice(10)).toEqual([expect.stringMatching(/^::warning .*: 6 more problems/)]);
  expect(githubAnnotations([tableOf("a", { failed: 9, inconclusive: 1 })]).match(/^::\w+/gm)).toEqual(
    Array(10).fill("::error"),
  );
});

/** What the schema that Jenkins checks allows, of the elements that are used. */
const JUNIT = {
  testsuites: { parents: [undefined], required: [], optional: ["name", "tests", "failures", "errors"] },
  testsuite: { parents: ["testsuites"], required: ["name", "tests", "failures", "errors"], optional: [] },
  testcase: { parents: ["testsuite"], required: ["name"], optional: ["classname"] },
  failure: { parents: ["testcase"], required: [], optional: ["type", "message"] },
  error: { parents: ["testcase"], required: [], optional: ["type", "message"] },
  "system-out": { parents: ["testsuite", "testcase"], required: [], optional: [] },
};

test("JUnit has only the elements and attributes of the common schema", () => {
  const xml = junitReport([tableOf("a", { ok: 1, failed: 1, inconclusive: 1 })], true);
  const [open, seen] = [[], new Set()];
  for (const [, closes, name, rest] of xml.matchAll(/<(\/?)([\w-]+)([^>]*)>/g)) {
    if (closes) {
      expect(open.pop()).toBe(name);
      continue;
    }
    const { parents, required, optional } = JUNIT[name];
    const attributes = [...rest.matchAll(/ (\w+)="[^"]*"/g)].map(([, attribute]) => attribute);
    expect(parents).toContain(open.at(-1));
    expect(attributes.filter((attribute) => !optional.includes(attribute))).toEqual(required);
    open.push(name);
    seen.add(name);
  }
  expect([open, seen]).toEqual([[], new Set(Object.keys(JUNIT))]);
  expect(xml).toContain("\nat s.yaml:3:5</failure>");
});
