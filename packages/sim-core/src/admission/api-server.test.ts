// Each case holds what kube-apiserver 1.34.3 answered. It ran without its ServiceAccount plugin.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { updateObject } from "../engine/api.ts";
import { clusterOf } from "./testing/cluster.ts";

const cases = readFileSync(new URL("fixtures/api-server.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(cases)("agrees with the API server: $id", async ({ with: others = [], old, object, message, stored }) => {
  const { world, create } = await clusterOf(others);
  if (old) create(old);
  const answer = old ? updateObject(world, object) : create(object);
  expect(answer.message).toBe(message);
  if (!stored) return;
  const { apiVersion, kind, status, metadata, ...rest } = answer.object;
  const account = kind === "Pod" &&
    !object.spec.serviceAccountName && { serviceAccountName: "default", serviceAccount: "default" };
  expect({ metadata: { labels: metadata.labels, annotations: metadata.annotations }, ...rest }).toEqual(
    account ? { ...stored, spec: { ...stored.spec, ...account } } : stored,
  );
});
