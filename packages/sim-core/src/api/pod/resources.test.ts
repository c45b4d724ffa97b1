import { expect, test } from "vitest";
import { podLimits, podRequests, qosClassOf } from "./resources.ts";

const asks = (cpu, more = {}) => ({ name: "c", resources: { requests: { cpu } }, ...more });
const sidecar = (cpu) => asks(cpu, { restartPolicy: "Always" });

test.each([
  ["containers add up", { containers: [asks("100m"), asks("250m")] }, 350],
  ["a limit stands in for a request", { containers: [{ resources: { limits: { cpu: 2 } } }] }, 2000],
  ["the largest init container counts", { containers: [asks("100m")], initContainers: [asks(1), asks("500m")] }, 1000],
  [
    "a sidecar runs beside later init containers",
    { containers: [asks("100m")], initContainers: [sidecar("200m"), asks(1)] },
    1200,
  ],
  ["but not beside earlier ones", { containers: [asks("100m")], initContainers: [asks(1), sidecar("200m")] }, 1000],
  ["pod-level requests win", { containers: [asks("100m")], resources: { requests: { cpu: 3 } } }, 3000],
  ["overhead comes on top", { containers: [asks("100m")], overhead: { cpu: "250m" } }, 350],
])("%s", (_, spec, cpuMilli) => expect(podRequests(spec).cpu).toBe(cpuMilli));

test("fractions of a byte are added before they are rounded", () => {
  const container = { resources: { requests: { memory: "0.9Gi" } } };
  expect(podRequests({ containers: [container, container, container] }).memory).toBe(2_899_102_925);
});

test("overhead is added only to limits that are set", () => {
  const spec = { containers: [{ resources: { limits: { cpu: 1 } } }], overhead: { cpu: "250m", memory: "1Mi" } };
  expect(podLimits(spec)).toEqual({ cpu: 1250 });
});

test.each([
  [{}, "BestEffort"],
  [{ requests: { cpu: 1 } }, "Burstable"],
  [{ limits: { cpu: 1, memory: "1Gi" } }, "Guaranteed"],
])("resources %j are %s", (resources, qos) => expect(qosClassOf({ containers: [{ resources }] })).toBe(qos));
