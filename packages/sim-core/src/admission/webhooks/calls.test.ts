import { expect, test } from "vitest";
import { pod } from "../../testing/builders.ts";
import { messagesOf } from "../../testing/world.ts";
import { admissionSettingsSchema } from "../settings.ts";
import { clusterOf, merging, replica, requiring } from "../testing/cluster.ts";
import { linkActions } from "./link-actions.ts";

const policies = [
  merging("pin", { spec: { nodeSelector: { site: "edge" } } }),
  requiring("named", { metadata: { name: "?*" } }),
  requiring("soft", { metadata: { name: "?*" } }, { failurePolicy: "Ignore" }),
];

const twoSites = (install = {}, link = {}) => ({
  sites: { hub: {}, edge: { namespaces: ["edge-*"] } },
  links: { tunnel: { between: ["hub", "edge"], roundTrip: "50ms", ...link } },
  installs: { main: { latency: "1ms", ...install } },
  policyCost: { pin: "100ms", soft: "30ms", "*": "20ms" },
});
const atEdge = replica({ namespace: "edge-1" });
const latenciesIn = (world) => world.log.all().flatMap(({ detail }) => detail?.latencyMs ?? []);

test("mutating calls add up, validating ones overlap, and only the far site pays for the link", async () => {
  const { world, create } = await clusterOf(policies, { settings: twoSites() });
  for (const object of [replica(), atEdge, replica({ namespace: "kube-system" })]) create(object);
  expect(latenciesIn(world)).toEqual([101 + 31, 151 + 81]);
});

test("a cut link refuses under Fail, until it is restored", async () => {
  const { world, create } = await clusterOf(policies, { settings: twoSites({ timeout: "1s" }) });
  create(atEdge);
  linkActions.cutLink.perform("tunnel", world);
  expect(create(atEdge)).toMatchObject({
    message:
      'Internal error occurred: failed calling webhook "mutate.kyverno.svc-fail": failed to call webhook: Post "https://kyverno-svc.kyverno.svc:443/mutate/fail?timeout=1s": context deadline exceeded',
    waitsOn: expect.arrayContaining(["Link/tunnel"]),
  });
  expect(create(replica()).admitted).toBe(true);
  linkActions.restoreLink.perform("tunnel", world);
  expect(create(atEdge).admitted).toBe(true);
  expect(() => linkActions.cutLink.perform("tunel", world)).toThrow('there is no link named "tunel"');
});

test("under Ignore the pod is admitted without the policies, and the record says why", async () => {
  const { world, create } = await clusterOf(policies, { settings: twoSites({ failurePolicy: "Ignore" }) });
  linkActions.cutLink.perform("tunnel", world);
  expect(create(atEdge).object.spec.nodeSelector).toBeUndefined();
  expect(messagesOf(world, "WebhookFailed")[0]).toContain("the link tunnel is cut");
});

test("a backend that is not Ready refuses even what the filters would skip", async () => {
  const settings = { installs: { main: { backend: "pod/policy/engine" } } };
  const { create } = await clusterOf([...policies, pod("engine", { namespace: "policy" })], { settings });
  expect(create(replica({ namespace: "kube-public" })).message).toContain(
    'no endpoints available for service "kyverno-svc"',
  );
  expect(create(replica({ namespace: "policy" })).admitted).toBe(true);
});

test("spikes take their share of the time, follow the seed, and are worth a retry", async () => {
  const settings = twoSites({ timeout: "1s" }, { spikes: { roundTrip: "2s", every: "50s", lasting: "10s" } });
  const failuresWith = async (seed) => {
    const { world, create } = await clusterOf(policies, { settings, seed });
    return Array.from({ length: 200 }, (_, second) => {
      world.advanceTo(second * 1000);
      return create(atEdge).transient ? second : [];
    }).flat();
  };
  const failures = await failuresWith(1);
  expect(Math.abs(failures.length - 40)).toBeLessThanOrEqual(1);
  expect(await failuresWith(1)).toEqual(failures);
  expect(await failuresWith(2)).not.toEqual(failures);
});

test("policies that are always too slow are not worth a retry", async () => {
  const settings = { installs: { main: { timeout: "1s" } }, policyCost: { pin: "2s" } };
  expect((await clusterOf(policies, { settings })).create(replica())).toMatchObject({
    admitted: false,
    transient: false,
  });
});

test.each([
  [{ ...twoSites(), links: {} }, "it serves edge from hub, and no link joins them"],
  [twoSites({ site: "core" }), "there is no site named"],
  [twoSites({}, { spikes: { roundTrip: "1s", every: "0s", lasting: "1s" } }), "the period must be longer than zero"],
])("settings that cannot work are refused: case %#", (settings, message) => {
  expect(admissionSettingsSchema.safeParse(settings).error.issues[0].message).toContain(message);
});

test.each([
  [{ backend: "deployment/kyverno/gone" }, "there is no Deployment/kyverno/gone"],
  [{ policies: ["pinn"] }, 'there is no policy named "pinn"'],
])("an install may name only what exists: %j", async (install, message) => {
  await expect(clusterOf(policies, { settings: twoSites(install) })).rejects.toThrow(message);
});
