import { expect, it } from "vitest";
import { drill } from "../../analysis/drill/drill.ts";
import { prove } from "../../analysis/prove/prove.ts";
import { play, prepared } from "../../testing/play.ts";
import { doubtsIn, nodes, object } from "../testing/lifecycle.ts";

const GATE = "example.com/in-target-group";
const ID = `gate/${GATE}`;
const spec = { containers: [{ name: "web", image: "web" }], readinessGates: [{ conditionType: GATE }] };
const metadata = { labels: { app: "web" } };
const restart = { at: "1m", restart: "deployment/web" };
const change = (template) => ({ target: "deployment/web", merge: { spec: { template } } });

function dump(status) {
  const conditions = [
    { type: "Ready", status: "True" },
    { type: GATE, status },
  ];
  const deployment = {
    spec: { selector: { matchLabels: metadata.labels }, template: { metadata, spec } },
    status: { replicas: 1 },
  };
  const pod = { spec: { ...spec, nodeName: "worker-1" }, status: { phase: "Running", conditions } };
  return {
    nodes,
    objects: [
      { ...object("Deployment", "web", {}, deployment), apiVersion: "apps/v1" },
      object("Pod", "web-1", metadata, pod),
    ],
  };
}

it("doubts a gate that nothing shows being set, once a pod starts", async () => {
  const scenario = { nodes, workloads: [{ name: "web", runningOn: ["worker-1"], pod: spec }] };
  expect((await play(scenario)).result).toMatchObject({ status: "ok", unmodelled: [] });
  expect(doubtsIn(await drill((await prepared(scenario)).scenario))).toEqual([ID]);
  const restarted = { ...scenario, timeline: [restart] };
  expect(doubtsIn((await play(restarted)).result)).toEqual([ID]);
  expect(doubtsIn(await prove(await prepared(restarted)))).toEqual([ID]);
});

it.each([
  [restart, []],
  [{ at: "1m", drain: "node/worker-1" }, []],
  [{ at: "1m", patch: change({ spec: { containers: [{ name: "web", image: "web:2" }] } }) }, []],
  [{ at: "1m", patch: change({ metadata: { labels: { tier: "b" } } }) }, [ID]],
  [{ at: "1m", patch: change({ metadata: { annotations: { a: "b" } } }) }, [ID]],
  [{ at: "1m", patch: change({ spec: { readinessGates: [{ conditionType: "other" }] } }) }, ["gate/other"]],
])("with live pods past the gate, %j is doubted for %j", async (entry, ids) => {
  expect(doubtsIn((await play({ ...dump("True"), timeline: [entry] })).result)).toEqual(ids);
});

it("takes no evidence once the pods' Service is gone", async () => {
  const { objects } = dump("True");
  const scenario = {
    nodes,
    objects: [...objects, object("Service", "web", { uid: "u" }, { spec: { selector: metadata.labels } })],
  };
  const doubtsAfter = async (...timeline) => doubtsIn((await play({ ...scenario, timeline })).result);
  expect([await doubtsAfter(restart), await doubtsAfter({ at: "30s", delete: "service/web" }, restart)]).toEqual([
    [],
    [ID],
  ]);
});

it("takes no evidence from a template that a variant has relabelled", async () => {
  const variants = [{ name: "b", patch: [change({ metadata: { labels: { tier: "b" } } })] }];
  const { result } = await play({ ...dump("True"), timeline: [restart], variants }, { variant: "b" });
  expect(doubtsIn(result)).toEqual([ID]);
});

it("leaves a dumped pod that has not passed its gate unready, through an outage too", async () => {
  const timeline = [
    { at: "1m", fail: "node/worker-1" },
    { at: "3m", recover: "node/worker-1" },
  ];
  const { simulation } = await play({ ...dump("False"), timeline });
  expect(simulation.ending().stuck.flatMap(({ rules }) => rules)).toContain("ReadinessGatesNotReady");
});
