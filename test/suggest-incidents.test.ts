// Each bundled and recorded incident gets the fix that its report arrived at, or a decision.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT, simschedJson } from "./testing/cli.ts";

const BUNDLED = {
  "autopilot-spread": "spread constraint in place of anti-affinity",
  coroot: "Give clickhouse a priority",
  "descheduler-loop": "targetThresholds to 70%",
  "empty-dir-blocks-scale-down": "local volumes of web as safe to evict",
  "immediate-binding": "make each volume where its pod is placed",
  "karpenter-consolidation": "disruption budget, and give api one more replica",
  "karpenter-migration": { decision: "cost" },
  "karpenter-spot-wave": "fall back to on-demand",
  "kubernetes-upgrade": "update one pod at a time",
  "monitoring-infra": "Make the nodeSelector a preference",
  "multi-attach": "with Recreate",
  "multi-site-admission": { decision: "admissionLatency" },
  "placeholder-pods": "Give placeholder a priority",
  "replicas-under-hpa": "Leave replicas out of the manifest",
  "rollout-surge": "Leave nodes with untolerated taints out of the spread",
  "scale-from-zero": "Tell the autoscaler the true labels",
  "vpa-too-large": "Cap the memory",
  "webhook-blocks-recovery": "Leave namespace kyverno out",
};

const RECORDED = {
  "anti-affinity-blocks-surge": "Keep pods apart only within one revision",
  "cordoned-node-is-a-domain": "Leave nodes with untolerated taints out of the spread",
  "daemon-on-a-full-node": "Add a node",
  "host-network-blocks-surge": "stop an old pod before starting a new one",
  "preemption-breaks-a-budget": "Add a node",
  "quota-refuses-surge": "Raise quota",
  "stateful-set-keeps-bad-revision": "podManagementPolicy of db to Parallel",
  "unready-pods-block-drain": { decision: "UnhealthyPodEvictionPolicy" },
};

async function expectAnswer(args, wanted) {
  const { status, fixes, decisions } = await simschedJson(["suggest", ...args, "--seeds", "3", "--budget", "10m"]);
  if (wanted.decision)
    expect([status, decisions.map(({ cause }) => cause)]).toEqual([
      "failed",
      expect.arrayContaining([wanted.decision]),
    ]);
  else expect([status, fixes[0].title]).toEqual(["ok", expect.stringContaining(wanted)]);
}

test("every bundled scenario is listed", () => {
  const files = readdirSync(join(ROOT, "scenarios")).filter((file) => file.endsWith(".yaml"));
  expect(Object.keys(BUNDLED).map((name) => `${name}.yaml`)).toEqual(files.sort());
});

test.each(Object.entries(BUNDLED))("%s: %j", (name, wanted) =>
  expectAnswer([`scenarios/${name}.yaml`, ...(name === "kubernetes-upgrade" ? ["--variant", "upgraded"] : [])], wanted),
);

const recordings = readFileSync(join(ROOT, "test/fixtures/recorded-rollouts.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

test.each(Object.entries(RECORDED))("%s: %j", (name, wanted) => {
  const { id: _id, endings: _endings, ...fields } = recordings.find(({ id }) => id === name);
  const scenario = { apiVersion: "simsched/v1", kind: "Scenario", name, ...fields };
  return expectAnswer([join(folderWith({ "scenario.json": scenario }), "scenario.json")], wanted);
});
