import { describe, expect, it } from "vitest";
import { capacity } from "../../analysis/capacity/capacity.ts";
import { drill } from "../../analysis/drill/drill.ts";
import { prove } from "../../analysis/prove/prove.ts";
import { play, prepared, sourceOf } from "../../testing/play.ts";

const nodes = [{ name: "worker", count: 2, cpu: 4, memory: "8Gi" }];
const quiet = { name: "quiet", runningOn: ["worker-1", "worker-2"] };
const foreign = { name: "batch", pod: { schedulerName: "volcano" } };
const placed = (name) => ({ name, placed: { target: `deployment/${name}` } });

const verdictsOf = ({ expectations }) => Object.fromEntries(expectations.map(({ name, verdict }) => [name, verdict]));

describe("something that is not modelled", () => {
  const scenario = { nodes, workloads: [quiet, foreign], expect: [placed("quiet"), placed("batch")] };

  it("leaves open a violation that it might have cured, and not what it cannot touch", async () => {
    const { result } = await play(scenario);
    expect(verdictsOf(result)).toEqual({ quiet: "held", batch: "inconclusive", "nothing-newly-stuck": "inconclusive" });
    expect(result.unmodelled).toMatchObject([{ id: "scheduler/volcano", affects: ["batch", "nothing-newly-stuck"] }]);
    const proof = await prove(await prepared(scenario));
    expect(verdictsOf(proof)).toEqual({ ...verdictsOf(result), quiet: "proved" });
    expect(proof.unmodelled).toEqual(result.unmodelled);
  });

  it("does not hide a violation that it could not have cured", async () => {
    const { result } = await play({ nodes, workloads: [foreign, { name: "huge", cpu: 64 }] });
    expect(result).toMatchObject({
      status: "failed",
      expectations: [{ detail: expect.not.stringContaining("batch") }],
    });
  });

  it("leaves open a workload that moves beside it", async () => {
    const { result } = await play({ ...scenario, timeline: [{ at: "1m", restart: "deployment/quiet" }] });
    expect(verdictsOf(result).quiet).toBe("inconclusive");
  });

  it("does not reach back into a window that had closed", async () => {
    const { result } = await play({
      nodes,
      workloads: [{ name: "web" }, { ...foreign, replicas: 0 }],
      timeline: [{ at: "5m", scale: { target: "deployment/batch", replicas: 1 } }],
      expect: [{ ...placed("web"), from: "0s", until: "1m" }],
    });
    expect(verdictsOf(result)).toEqual({ web: "held", "nothing-newly-stuck": "inconclusive" });
  });

  it("affects nothing once it is assumed", async () => {
    const { result } = await play({ ...scenario, assume: ["scheduler/volcano"] });
    expect(result).toMatchObject({ status: "failed", unmodelled: [{ assumed: true, affects: [] }] });
  });

  it("makes a drill's finding, and a capacity, inconclusive", async () => {
    const source = sourceOf({ nodes, workloads: [{ ...foreign, runningOn: ["worker-1", "worker-2"] }] });
    const drilled = await drill(source.resolve("base").scenario);
    expect([drilled.status, drilled.unmodelled[0].affects]).toEqual([
      "inconclusive",
      ["drain node", "fail node", "restart"],
    ]);
    expect(drilled.findings.map(({ doubts }) => doubts)).toEqual(drilled.findings.map(() => ["scheduler/volcano"]));
    expect((await capacity(source, { replicasOf: "batch" })).status).toBe("inconclusive");
    expect((await capacity(source)).status).toBe("ok");
  });
});
