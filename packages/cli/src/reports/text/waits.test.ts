import { node } from "@simsched/core/testing/builders";
import { play } from "@simsched/core/testing/play";
import { expect, test } from "vitest";
import { waitsSection } from "./waits.ts";

const configMap = (data) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "c" }, immutable: true, data });
const quota = { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { configmaps: "0" } } };

test.each([
  ["not updated", configMap({ a: "1" })],
  ["not created", quota],
])("says that a refused object is %s", async (words, there) => {
  const timeline = [{ at: "1s", apply: [configMap({ a: "2" })] }];
  const { result } = await play({ objects: [node("a"), there], timeline });
  expect(waitsSection(result, 1)[0]).toContain(`ConfigMap/default/c: ${words}`);
});
