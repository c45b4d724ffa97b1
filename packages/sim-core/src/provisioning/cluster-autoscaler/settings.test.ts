import { expect, test } from "vitest";
import { autoscalerSettingsSchema } from "./settings.ts";
import { autoscale } from "./testing/scenarios.ts";

test("values may be text, as in Helm values", () => {
  const given = {
    "max-nodes-total": "9",
    "force-ds": "true",
    expander: "least-nodes, least-waste",
    "scan-interval": "1m",
  };
  expect(autoscalerSettingsSchema.parse(given)).toMatchObject({
    "max-nodes-total": 9,
    "force-ds": true,
    expander: ["least-nodes", "least-waste"],
    "scan-interval": 60_000,
  });
});

test.each([
  { "scale-down-unneded-time": "1m" },
  { "scan-interval": "0s" },
  { expander: "cheapest" },
  { expander: "random,least-waste" },
  { "cores-total": "8:4" },
  { "scale-down-utilization-threshold": 50 },
])("%j is refused", (flags) => expect(autoscalerSettingsSchema.safeParse(flags).success).toBe(false));

test("a flag that could matter and is not simulated is reported", async () => {
  const flags = { "enable-proactive-scaleup": true, "frequent-loops-enabled": false, "cloud-provider": "aws", v: 4 };
  const { result } = await autoscale({ flags });
  expect(result.unmodelled.map(({ id }) => id)).toEqual(["autoscaler/enable-proactive-scaleup"]);
});
