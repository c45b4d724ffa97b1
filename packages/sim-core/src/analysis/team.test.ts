import { expect, test } from "vitest";
import { UNLIMITED } from "../engine/budget.ts";
import { sourceOf } from "../testing/play.ts";
import { capacity, countJob } from "./capacity/capacity.ts";
import { suggest } from "./suggest/suggest.ts";
import { sampleJob } from "./suggest/trial.ts";

/** As threads would, it copies what it is given and what it gives back. */
function teamOfCopies() {
  const team = {
    played: 0,
    told: [],
    idle: async () => 2,
    async give(job, setup, item) {
      const play = await { count: countJob, sample: sampleJob }[job](structuredClone(setup), UNLIMITED);
      const result = structuredClone(await play(item));
      team.played++;
      return result;
    },
    tell: (progress) => team.told.push(progress),
  };
  return team;
}

const cluster = {
  nodes: [{ name: "worker", count: 4, cpu: 4, memory: "8Gi" }],
  workloads: [{ name: "web", replicas: 6, cpu: "1500m", spread: { topologyKey: "kubernetes.io/hostname" } }],
};

test.each([
  { replicasOf: "web", survive: "node" },
  { nodesOf: "worker", survive: "node" },
])("capacity answers %j alike with helpers", async (question) => {
  const [source, team] = [sourceOf(cluster), teamOfCopies()];
  expect(await capacity(source, question, undefined, team)).toEqual(await capacity(source, question));
  expect(Math.min(team.played, team.told.length)).toBeGreaterThan(0);
});

test("suggest finds the same fixes with helpers", async () => {
  const spec = { maxUnavailable: 0, selector: { matchLabels: { app: "web" } } };
  const source = sourceOf({
    ...cluster,
    workloads: [{ name: "web", cpu: "1", runningOn: ["worker-1", "worker-2"] }],
    objects: [{ apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name: "web" }, spec }],
    timeline: [{ at: "1m", drain: "node/worker-1" }],
  });
  const team = teamOfCopies();
  const alone = await suggest(source, { seeds: 4 });
  expect(await suggest(source, { seeds: 4, team })).toEqual(alone);
  expect(Math.min(team.played, alone.fixes.length)).toBeGreaterThan(0);
});
