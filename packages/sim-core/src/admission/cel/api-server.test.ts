// The fixture holds the answers of kube-apiserver 1.34.3.
import { describe, expect, test } from "vitest";
import { admissionCases } from "../../../../../test/conformance/admission-cases.ts";
import { withDefaults } from "../../api/defaults/defaults.ts";
import recorded from "./fixtures/api-server.json";
import { admit } from "./testing/admit.ts";
import { evaluated } from "./testing/policies.ts";

describe("as the API server answers", () => {
  test.each(admissionCases)("$name", ({ name, cluster, object }) => {
    const { denial, labels = object.metadata.labels, spec } = recorded.cases[name];
    const answer = admit(cluster, object);
    expect(answer.denial).toBe(denial);
    if (denial) return;
    expect(answer.object.metadata.labels).toEqual(labels);
    expect(answer.object.spec).toEqual({ ...withDefaults(object).spec, ...spec });
  });

  const { object: pod } = admissionCases.find(({ object }) => object.kind === "Pod");
  test.each(Object.entries(recorded.expressions))("%s", (expression, answer) => {
    expect(evaluated(expression, pod)).toBe(answer);
  });
});
