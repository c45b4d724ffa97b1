import { expect, test } from "vitest";
import { isSameTemplate, templateHash } from "./template.ts";

const template = (spec = {}, metadata = {}) => ({ metadata, spec: { containers: [{ name: "main" }], ...spec } });
const asking = (requests) => template({ containers: [{ name: "main", resources: { requests } }] });

test.each([
  [
    "quantities spelt differently",
    asking({ cpu: 1, memory: "1.5Gi" }),
    asking({ memory: "1536Mi", cpu: "1000m" }),
    true,
  ],
  [
    "empty and absent",
    template({ tolerations: [], nodeSelector: {}, hostNetwork: false }, { annotations: {} }),
    asking({}),
    true,
  ],
  ["the hash label", template({}, { labels: { "pod-template-hash": "x" } }), template(), true],
  ["another request", asking({ cpu: 1 }), asking({ cpu: 2 }), false],
  ["a selector for an empty label", template({ nodeSelector: { infra: "" } }), template(), false],
  ["no grace period", template({ terminationGracePeriodSeconds: 0 }), template(), false],
  ["an annotation", template({}, { annotations: { a: "" } }), template(), false],
])("templates with %s", (_name, a, b, same) => {
  expect([isSameTemplate(a, b), templateHash(a) === templateHash(b)]).toEqual([same, same]);
});
