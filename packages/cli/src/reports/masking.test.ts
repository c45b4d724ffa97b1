import { expect, test } from "vitest";
import { maskedResult } from "./masking.ts";

test("a dumped object is given back without its env values and annotations", () => {
  const metadata = { name: "web", annotations: { token: "classified-1" } };
  const spec = { containers: [{ name: "app", env: [{ name: "KEY", value: "classified-2" }] }] };
  const fields = [{ path: ["metadata", "annotations", "token"], before: "classified-3", after: "classified-1" }];
  const text = JSON.stringify(maskedResult({ object: { kind: "Pod", metadata, spec }, changes: [{ fields }] }));
  expect(text).toContain('"token":"(hidden)"');
  expect(text).not.toContain("classified");
});
