import { describe, expect, it } from "vitest";
import { Findings } from "../findings.ts";
import { documentsIn } from "./documents.ts";

describe.each([
  ["a small file", ""],
  ["a large file", "# padding\n".repeat(110_000)],
])("in %s", (_, padding) => {
  const read = (kind, list) =>
    [...documentsIn("a.yaml", `kind: ${kind}\nx: [${list}]\n${padding}`, new Findings())][0].value.x;

  it("reads a manifest's scalars as kubectl 1.34 does", () => {
    expect(read("ConfigMap", "yes, No, y, n, on, OFF, yEs")).toEqual([true, false, true, false, true, false, "yEs"]);
    expect(read("ConfigMap", "0644, 089, 1_000, 0x1F, 0b11, 0o17, -010, 1e3, 0, +1")).toEqual([
      420, 89, 1000, 31, 3, 15, -8, 1000, 0, 1,
    ]);
    expect(read("ConfigMap", "12:30, 2001-01-01, '0644', 'yes'")).toEqual(["12:30", "2001-01-01", "0644", "yes"]);
    expect(read("ConfigMap", "12e4567")).toEqual(["12e4567"]);
  });

  it("reads a scenario as YAML 1.2", () => {
    expect(read("Scenario", "yes, n, 0644, 1_000")).toEqual(["yes", "n", 644, "1_000"]);
  });
});

it("reads a file mode in a scenario as octal", () => {
  const [{ value }] = documentsIn(
    "a.yaml",
    "kind: Scenario\nx: {defaultMode: 0644, mode: 420, replicas: 010}",
    new Findings(),
  );
  expect(value.x).toEqual({ defaultMode: 420, mode: 420, replicas: 10 });
});
