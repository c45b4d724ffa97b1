import { describe, expect, it } from "vitest";
import { play } from "../../testing/play.ts";
import { containers, limitRange, noticeIds, podsOf, vpa } from "../testing/pods.ts";

const nodes = [{ name: "node", cpu: 64, memory: "64Gi" }];
const cpu = (request, limit) => ({
  ...(request && { requests: { cpu: request } }),
  ...(limit && { limits: { cpu: limit } }),
});
const target = (amount) => ({ target: { cpu: amount } });
const initial = (recommendation, options) => vpa(recommendation, { mode: "Initial", ...options });

async function sized(objects, ...resources) {
  const { world } = await play({ nodes, objects, workloads: [{ name: "web", pod: containers(...resources) }] });
  return podsOf(world, "web")[0].spec.containers.map((container) => container.resources);
}

describe("sizing at admission", () => {
  it.each([
    ["takes the target", {}, cpu("100m"), cpu("400m")],
    ["keeps the limit in proportion, rounded down", {}, cpu("300m", "500m"), cpu("400m", "666m")],
    ["keeps a limit that equals the request equal", {}, cpu("1", "1"), cpu("400m", "400m")],
    ["gives a request where there was none", {}, {}, cpu("400m")],
    ["raises to minAllowed", { minAllowed: { cpu: "1" } }, cpu("100m"), cpu("1")],
    [
      "bounds only the request by maxAllowed",
      { maxAllowed: { cpu: "200m" } },
      cpu("100m", "300m"),
      cpu("200m", "600m"),
    ],
    ["lets maxAllowed beat minAllowed", { minAllowed: { cpu: "2" }, maxAllowed: { cpu: "1" } }, cpu("100m"), cpu("1")],
    [
      "stops at the limit with RequestsOnly",
      { controlledValues: "RequestsOnly" },
      cpu("100m", "250m"),
      cpu("250m", "250m"),
    ],
    ["leaves an uncontrolled resource", { controlledResources: ["memory"] }, cpu("100m"), cpu("100m")],
    ["leaves a container that is Off", { mode: "Off" }, cpu("100m"), cpu("100m")],
  ])("%s", async (_, policy, given, wanted) => {
    expect(await sized([initial(target("400m"), { policy })], given)).toEqual([wanted]);
  });

  it("scales sizes whose product passes 2^53 exactly", async () => {
    const given = { requests: { memory: "3Gi" }, limits: { memory: "7Gi" } };
    const [{ limits }] = await sized([initial({ target: { memory: "9663676419" } })], given);
    expect(limits.memory).toBe("22548578311");
  });

  it("lets a policy that names the container replace the * policy whole", async () => {
    const policies = [{ containerName: "*", maxAllowed: { cpu: "200m" } }, { containerName: "web" }];
    expect(await sized([initial(target("400m"), { policies })], cpu("100m"))).toEqual([cpu("400m")]);
  });

  it("leaves init containers, and names the containers that it saw", async () => {
    const pod = {
      ...containers(cpu("100m")),
      initContainers: [{ name: "init", image: "app:1", resources: cpu("1m") }],
    };
    const objects = [initial([target("400m"), { containerName: "init", ...target("400m") }])];
    const [{ metadata, spec }] = podsOf(
      (await play({ nodes, objects, workloads: [{ name: "web", pod }] })).world,
      "web",
    );
    expect([spec.initContainers[0].resources, metadata.annotations.vpaObservedContainers]).toEqual([cpu("1m"), "web"]);
  });

  it("leaves containers without a recommendation", async () => {
    expect(await sized([initial(target("400m"))], cpu("100m"), cpu("10m"))).toEqual([cpu("400m"), cpu("10m")]);
  });

  it.each([
    ["a default limit", { default: { cpu: "500m" }, defaultRequest: { cpu: "15m" } }, "50m", {}, cpu("50m", "1666m")],
    ["a maximum, through the limit", { max: { cpu: "1" } }, "900m", cpu("100m", "200m"), cpu("500m", "1")],
    ["a minimum", { min: { cpu: "80m" } }, "10m", cpu("100m", "200m"), cpu("80m", "160m")],
  ])("honours %s of a Container LimitRange", async (_, item, amount, given, wanted) => {
    expect(await sized([limitRange({ type: "Container", ...item }), initial(target(amount))], given)).toEqual([wanted]);
  });

  it.each([
    ["maximum", { max: { cpu: "2" } }, ["1", "3"], [cpu("250m", "500m"), cpu("750m", "1500m")]],
    ["minimum", { min: { cpu: "200m" } }, ["10m", "30m"], [cpu("50m", "100m"), cpu("150m", "300m")]],
  ])("scales all containers alike to a Pod LimitRange's %s", async (_, item, [first, second], wanted) => {
    const recommendation = initial([target(first), { containerName: "side1", ...target(second) }]);
    const given = cpu("100m", "200m");
    expect(await sized([limitRange({ type: "Pod", ...item }), recommendation], given, given)).toEqual(wanted);
  });

  it("lets minAllowed beat the LimitRange, which then refuses the pod", async () => {
    const objects = [
      limitRange({ type: "Container", max: { cpu: "1" } }),
      initial(target("1"), { policy: { minAllowed: { cpu: "2" } } }),
    ];
    const { world, result } = await play({ nodes, objects, workloads: [{ name: "web", cpu: "1" }] });
    expect([podsOf(world, "web"), result.ending]).toEqual([[], "stuck"]);
  });

  it.each([
    ["ignores one that is Off", [vpa(target("1"), { mode: "Off" })], "100m"],
    ["ignores one for another kind", [initial(target("1"), { kind: "StatefulSet" })], "100m"],
    ["takes the lowest name", [initial(target("1"), { name: "b" }), initial(target("2"), { name: "a" })], "2"],
    [
      "takes the oldest first",
      [
        initial(target("1"), { name: "b", created: "2024-01-01T00:00:00Z" }),
        initial(target("2"), { name: "a", created: "2024-02-01T00:00:00Z" }),
      ],
      "1",
    ],
  ])("%s", async (_, objects, wanted) => {
    expect(await sized(objects, cpu("100m"))).toEqual([cpu(wanted)]);
  });

  it("sizes later pods by a later recommendation, and never the template", async () => {
    const { world } = await play({
      nodes,
      objects: [initial(target("200m"))],
      workloads: [{ name: "web", cpu: "100m" }],
      timeline: [
        { at: "1m", recommend: { target: "vpa/web", cpu: "300m" } },
        { at: "5m", scale: { target: "deploy/web", replicas: 2 } },
      ],
    });
    const requestOf = ({ spec }) => spec.containers[0].resources.requests.cpu;
    expect(podsOf(world, "web").map(requestOf).sort()).toEqual(["200m", "300m"]);
    expect(requestOf(world.store.get("Deployment/default/web").spec.template)).toBe("100m");
  });

  it.each([true, false])("says when there is no recommendation (updater: %s)", async (updater) => {
    const settings = { vpa: { updater } };
    const { world } = await play({ nodes, settings, objects: [vpa(undefined)], workloads: [{ name: "web" }] });
    expect(noticeIds(world, "assumption")).toContain("vpa/no-recommendation");
  });

  it.each([
    [{ objects: [vpa(target("1"), { mode: "Recreat" })] }, /updateMode.*\n.*Did you mean Recreate/],
    [{ objects: [vpa(target("lots"))] }, /"lots" is not a quantity/],
    [{ timeline: [{ at: "1m", recommend: { target: "vpa/wbe", cpu: 1 } }] }, /wbe does not exist/],
    [{ timeline: [{ at: "1m", recommend: { target: "vpa/web", container: "wbe", cpu: 1 } }] }, /no container wbe/],
    [{ timeline: [{ at: "1m", recommend: { target: "vpa/web" } }] }, /recommends nothing/],
  ])("refuses bad input: %#", async (more, error) => {
    await expect(play({ nodes, objects: [vpa(target("1"))], workloads: [{ name: "web" }], ...more })).rejects.toThrow(
      error,
    );
  });
});
