// Small questions, where start-up and the cost of one run decide the time.
import { equal, ok } from "node:assert/strict";
import { fileURLToPath } from "node:url";
import type { DrillResult } from "@simsched/core/analysis/drill/result";
import {
  app,
  HOST,
  type Load,
  node,
  numbered,
  podsThatAre,
  type RunReport,
  scenario,
  spreadOver,
  ZONE,
} from "./load.ts";

export const coroot: Load = {
  name: "coroot",
  command: "run",
  input: { path: fileURLToPath(new URL("../../scenarios/coroot.yaml", import.meta.url)) },
  check: ({ runs }: RunReport) => ok(runs.length > 1 && runs.every((run) => run.ok), "a variant is missing or not ok"),
};

const SEEDS = 2000;

/** Five pods spread over three nodes are restarted. The old pods count towards the skew, so some seeds end 3, 1, 1. */
export const seeds: Load = {
  name: "seeds",
  command: "run",
  flags: ["--seeds", String(SEEDS)],
  input: scenario("rollout-ends-skewed", {
    settings: { podStartup: "200ms", podShutdown: "600ms", scheduler: { podMaxBackoffSeconds: 1 } },
    until: "21m",
    nodes: [{ name: "worker", count: 3, cpu: 4, memory: "8Gi" }],
    workloads: [
      {
        name: "web",
        replicas: 5,
        cpu: "100m",
        memory: "256Mi",
        pod: { topologySpreadConstraints: [spreadOver(HOST, "web")] },
      },
    ],
    timeline: [{ at: "1m", restart: "deployment/web" }],
  }),
  check({ runs }: RunReport) {
    const rolledOut = runs.filter((run) => podsThatAre("replaced", run) === 5 && podsThatAre("ready", run) === 5);
    equal(rolledOut.length, SEEDS, "finished rollouts");
    const skewed = runs.filter(({ workloads }) =>
      Object.values(workloads["Deployment/default/web"]!.nodes).includes(3),
    );
    ok(skewed.length > 0 && skewed.length < SEEDS, "every seed ended alike");
  },
};

const DRILL = { nodes: 100, workloads: 300, replicas: 10 };

/** Every third workload is spread over the zones, and every fifth has a disruption budget. */
function drilledWorkload(number: number): object[] {
  const name = `app-${number}`;
  const pod = number % 3 === 0 ? { topologySpreadConstraints: [spreadOver(ZONE, name)] } : {};
  const deployment = app(name, number, { replicas: DRILL.replicas, cpu: "75m", pod });
  const spec = { selector: deployment.spec.selector, maxUnavailable: 1 };
  const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name }, spec };
  return number % 5 === 0 ? [deployment, budget] : [deployment];
}

export const drill = (flags: string[] = []): Load => ({
  name: "drill",
  command: "drill",
  flags,
  input: scenario("drill", {
    objects: [...numbered(DRILL.nodes, node), ...numbered(DRILL.workloads, drilledWorkload).flat()],
  }),
  check({ tried, earlier, unsettled }: DrillResult) {
    ok(tried >= DRILL.workloads + 2 * DRILL.nodes, `only ${tried} trials`);
    equal(earlier.length + unsettled.length, 0, "workloads stuck beforehand, and trials that never settled");
  },
});
