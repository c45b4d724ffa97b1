// The messages are those of kube-apiserver 1.34.3.
import { expect, test } from "vitest";
import { pod, workload } from "../../testing/builders.ts";
import { admit } from "./testing/admit.ts";
import { applying, native, patching, rule } from "./testing/policies.ts";

const undeclared = (path) =>
  `policy 'rule' with binding 'use' denied request: error applying patch: failed to convert patch object to typed object: ${path}: field not declared in schema`;
const undecodable = (...paths) =>
  `Internal error occurred: strict decoding error: ${paths.map((path) => `unknown field "${path}"`).join(", ")}`;
const adding = (...paths) =>
  patching(`[${paths.map((path) => `JSONPatch{op: 'add', path: '${path}', value: {'a': 'b'}}`)}]`);
const misspelt = applying("Object{spec: Object.spec{priorityClass: 'a'}}");

test.each([
  [misspelt, "Fail", undeclared(".spec.priorityClass")],
  [misspelt, "Ignore", undefined],
  [
    applying("Object{spec: Object.spec{containers: [Object.spec.containers{name: 'web', resource: {'a': 'b'}}]}}"),
    "Fail",
    undeclared('.spec.containers[name="web"].resource'),
  ],
  [
    adding("/spec/containers/0/resource", "/metadata/label"),
    "Fail",
    undecodable("metadata.label", "spec.containers[0].resource"),
  ],
  [adding("/spec/priorityClass"), "Ignore", undecodable("spec.priorityClass")],
  [adding("/spec/nodeSelector"), "Fail", undefined],
])("%j under %s", (mutation, failurePolicy, denial) => {
  const result = admit(native({ mutations: [mutation], failurePolicy }), pod("web"));
  expect(result.denial).toBe(denial);
  expect(result.object.spec.priorityClass).toBeUndefined();
});

test("a pod's field is unknown in a Deployment's own spec", () => {
  const policy = native({
    mutations: [adding("/spec/nodeSelector")],
    matchConstraints: rule(["deployments"], ["apps"]),
  });
  expect(admit(policy, workload("Deployment", "web")).denial).toBe(undecodable("spec.nodeSelector"));
});

test("an unknown field of the manifest is not held against the patch", () => {
  const web = pod("web");
  const given = { ...web, spec: { ...web.spec, colour: "red" } };
  expect(admit(native({ mutations: [adding("/spec/nodeSelector")] }), given).results).toEqual(["pass"]);
});
