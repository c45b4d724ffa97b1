import { merging } from "@simsched/core/admission/testing/cluster";
import { admitManifests } from "@simsched/core/analysis/admit";
import { pod } from "@simsched/core/testing/builders";
import { expect, test } from "vitest";
import { admissionText } from "./admission.ts";

const textOf = async (object, policy) =>
  admissionText(await admitManifests([object], [policy], { policiesOnly: true }), true);

test("shows each change under its rule", async () => {
  const policy = merging("p", { metadata: { labels: { a: "new", b: null } }, spec: { nodeSelector: { pool: "a" } } });
  expect(await textOf(pod("x", { labels: { a: "old", b: "gone" } }), policy)).toEqual([
    "admitted  Pod/default/x",
    "  ClusterPolicy/p (rule)",
    "    ~ metadata.labels.a: old -> new",
    "    - metadata.labels.b",
    "    + spec.nodeSelector: { pool: a }",
    "",
    "1 of 1 object admitted; Kubernetes 1.34",
  ]);
});

const secret = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "s", namespace: "default" },
  data: { a: "classified-1" },
};
const withEnv = (name, value) => ({ containers: [{ name, image: "i", env: [{ name: "TOKEN", value }] }] });

test.each([
  [
    "a changed env value",
    pod("x", withEnv("a", "classified-1")),
    { spec: withEnv("a", "classified-2") },
    "env[0].value",
  ],
  ["the env of a new container", pod("x"), { spec: withEnv("b", "classified-2") }, "TOKEN"],
  ["a Secret's data", secret, { data: { a: "classified-2" }, stringData: { b: "classified-3" } }, "stringData"],
  [
    "an annotation's old value",
    pod("x", { annotations: { a: "classified-1" } }),
    { metadata: { annotations: { a: "b" } } },
    "annotations.a",
  ],
])("hides %s", async (_, object, patch, shown) => {
  const text = (await textOf(object, merging("p", patch, { kinds: [object.kind] }))).join("\n");
  expect(text).toContain(shown);
  expect(text).not.toContain("classified");
});
