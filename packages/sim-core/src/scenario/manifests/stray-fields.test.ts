import { expect, test } from "vitest";
import { pod, workload } from "../../testing/builders.ts";
import { strayFields } from "./stray-fields.ts";

const withContainer = (fields) => pod("p", { containers: [{ name: "a", image: "a", ...fields }] });

test.each([
  [withContainer({ resource: {} }), "Did you mean resources?"],
  [withContainer({ limits: {} }), "It belongs in a container's resources; check the indentation."],
  [pod("p", { podAntiAffinity: {} }), "It belongs in affinity; check the indentation."],
  [pod("p", { affinity: { colour: 1 } }), "The fields of Affinity are: nodeAffinity, podAffinity, podAntiAffinity."],
  [workload("Deployment", "w", { strategy: { maxSurge: 1 } }), "It belongs in rollingUpdate; check the indentation."],
  [workload("DaemonSet", "w", { updateStrategy: { typ: "OnDelete" } }), "Did you mean type?"],
  [withContainer({ imagePullPolcy: "Always" }), undefined],
  [pod("p", { workloadRef: {} }), undefined],
])("refuses only what could have been about placement: case %#", (object, mend) => {
  expect(strayFields(object).map((problem) => problem.mend)).toEqual(mend ? [mend] : []);
});
