import { describe, expect, it } from "vitest";
import { describeProblem } from "../../support/input-error.ts";
import { Findings } from "../findings.ts";
import { documentsIn } from "./documents.ts";

/** Large files go to another parser. */
const SIZES = [
  ["small", ""],
  ["large", `\n---\n${"# padding\n".repeat(110_000)}`],
];

function read(text, padding = "") {
  const findings = new Findings();
  const documents = [...documentsIn("f", text + padding, findings)];
  return {
    documents,
    values: documents.map(({ value }) => value),
    problems: findings.problems.map(describeProblem),
    findings,
  };
}

const [A, B] = ["a", "b"].map((name) => ({ apiVersion: "v1", kind: "Pod", metadata: { name } }));
const [JSON_A, JSON_B] = [A, B].map((pod) => JSON.stringify(pod));
const yamlOf = (name) => `apiVersion: v1\nkind: Pod\nmetadata:\n  name: ${name}\n`;
const CLEAN = `${yamlOf("a")}---\n${yamlOf("b")}`;

describe.each(SIZES)("in a %s file, the same two pods are read from", (_, padding) => {
  it.each(
    Object.entries({
      YAML: CLEAN,
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      "CR alone": CLEAN.replaceAll("\n", "\r"),
      "joined files with byte-order marks": `\uFEFF${yamlOf("a")}\uFEFF---\n${yamlOf("b")}`,
      "empty and comment-only documents": `%YAML 1.2\n---\n# Source: x\n---\nnull\n---\n{}\n--- # a\n${CLEAN}...\n---`,
      "Helm's registry lines": `Pulled: example.com/chart:1\nDigest: sha256:00\n---\n${CLEAN}`,
      "anchors and merge keys": `- &pod ${JSON_A}\n- { <<: *pod, metadata: { name: b } }`,
      "JSON documents": `${JSON_A}\n---\n${JSON_B}`,
      "JSON lines": `${JSON_A}\n${JSON_B}\n`,
      "JSON with tabs": JSON.stringify([A, B], null, "\t"),
      "a List": JSON.stringify({ apiVersion: "v1", kind: "List", items: [A, B] }),
      "a typed list": "apiVersion: v1\nkind: PodList\nitems:\n- metadata: { name: a }\n- metadata: { name: b }",
    }),
  )("%s", (_, text) => expect(read(text, padding)).toMatchObject({ values: [A, B], problems: [] }));
});

describe("a long list", () => {
  const listOf = (indent) => {
    const items = Array.from(
      { length: 600 },
      (_, at) => `- metadata:\n    name: p${at}\n  note: |\n    - not an item\n`,
    );
    return `apiVersion: v1\nitems:\n${items.join("").replace(/^(?=.)/gm, indent)}kind: PodList\n`;
  };

  it.each(["", "  "])("is read an item at a time, and keeps its lines (indent %j)", (indent) => {
    const { documents, values } = read(listOf(indent));
    expect(values).toHaveLength(600);
    expect(values[599]).toEqual({ apiVersion: "v1", kind: "Pod", metadata: { name: "p599" }, note: "- not an item\n" });
    expect(documents[599].origin.path).toEqual([0]);
    expect(documents[599].origin.at("metadata", "name").location()).toEqual({
      file: "f",
      line: 2400,
      column: 11 + indent.length,
    });
  });

  it("loses only the item that is broken", () => {
    const { values, problems } = read(listOf("").replace("    name: p7\n", "\tname: p7\n"));
    expect(values).toHaveLength(599);
    expect(problems).toEqual([expect.stringMatching(/^f:32:\d+: a tab/)]);
  });

  it("may have aliases between its items", () => {
    const text = listOf("").replace("name: p0", "name: &first p0").replace("name: p9\n", "name: *first\n");
    expect(read(text).values[9].metadata.name).toBe("p0");
  });
});

describe.each(SIZES)("in a %s file", (_, padding) => {
  const placeIn = (text, path, of) => {
    const { line, column } = read(text, padding)
      .documents[0].origin.at(...path)
      .location(of);
    return `${line}:${column}`;
  };

  it("a place is found through aliases and merge keys, or else is the nearest around it", () => {
    const text = "a: &a { x: 1, z: 2 }\nb:\n  <<: *a\n  z: '3'\nc: [*a]";
    const paths = [
      ["b", "x"],
      ["b", "z"],
      ["c", 0, "z"],
      ["b", "none", 1],
    ];
    expect(paths.map((path) => placeIn(text, path))).toEqual(["1:12", "4:6", "1:18", "2:1"]);
    expect(placeIn(text, ["b", "z"], "key")).toBe("4:3");
  });

  it("a place in JSON is found", () => {
    const text = `{"note": ${JSON.stringify(padding)},\n\t"a": [{"b\\"": 1}, {"c": true}]}`;
    expect([placeIn(text, ["a", 1, "c"]), placeIn(text, ["a", 1, "c"], "key")]).toEqual(["2:26", "2:21"]);
  });

  it("a key that is indented too far is reported on its own line", () => {
    expect(read("a: 1\n b: 2", padding).problems).toEqual([expect.stringMatching(/^f:2:3: /)]);
  });

  it("__proto__ is a key like any other", () => {
    const { values } = read("a: &a { __proto__: { x: 1 } }\nb: { <<: *a }", padding);
    expect(JSON.stringify(values)).toBe('[{"a":{"__proto__":{"x":1}},"b":{"__proto__":{"x":1}}}]');
  });
});

it("merge keys that multiply are stopped", () => {
  const levels = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} { <<: [*a${at}, *a${at}] }`);
  expect(read(["a0: &a0 { x: 1 }", ...levels].join("\n")).problems).toEqual([
    expect.stringContaining("aliases expand"),
  ]);
});

describe.each(SIZES)("in a %s file, the cause is named for", (_, padding) => {
  const bomb = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${`*a${at}, `.repeat(9)}]`).join("\n");

  it.each([
    ["a tab", "a:\n\tb: 1"],
    ["kubectl describe text", "Name:         web\nNamespace:    default\nLabels:       app=web\n"],
    ["kubectl get table", "NAME   READY   STATUS\nweb    1/1     Running\n"],
    ["Helm template", "{{- if .Values.enabled }}\nkind: Pod\n"],
    ["code fence", "```yaml\nkind: Pod\n```"],
    ["conflict marker", "a: 1\n<<<<<<< HEAD\nb: 1\n"],
    ["non-breaking space", "a: 1\nb:\u00a02\nc: 3"],
    ["cut off", '{"kind": "List", "items": [{"a": 1}'],
    ["control character", "a: \u0001"],
    ["no anchor", "a: *nothing"],
    ["aliases expand", `a0: &a0 [x]\n${bomb}`],
    ["aliases expand", "a: &a [*a]"],
    ["levels deep", "[".repeat(50_000) + "]".repeat(50_000)],
    ["levels deep", `a: ${"[".repeat(50_000)}`],
  ])("%s", (cause, text) => expect(read(text, padding).problems).toEqual([expect.stringContaining(cause)]));

  it.each(["a: 1\na: 2", '{"a": 1,\n"a": 2}'])("a repeated key in %j, where the later value counts", (text) => {
    const { values, findings } = read(text, padding);
    expect(values).toEqual([{ a: 2 }]);
    expect(findings.notices[0].message).toMatch(/^f:2:\d: duplicate key a/);
  });

  it.each(['a: "hunter2', "a: *hunter2", "a: !hunter2 x", '{"a": hunter2"]', "a: !!int hunter2"])(
    "%j, without quoting it",
    (text) => {
      expect(read(text, padding).problems).toEqual([expect.not.stringContaining("hunter2")]);
    },
  );
});
