import { describe, expect, it } from "vitest";
import { apart, priorityClass } from "../../../provisioning/cluster-autoscaler/testing/scenarios.ts";
import { pod } from "../../../testing/builders.ts";
import { firstCycle, node, on, policy } from "../testing/cycles.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => node(name));
const tainted = (name, effect = "NoSchedule") => node(name, { taints: [`old=yes:${effect}`] });
const TOLERANT = { pod: { tolerations: [{ operator: "Exists" }] } };
const B_CORDONED = { timeline: [{ at: 0, cordon: "node/b" }] };
const HIGH = { priorityClassName: "high" };

function cases(plugin, defaults, table) {
  describe(plugin, () => {
    it.each(table)("%s", async (_, args, nodes, workloads, evicted, more) => {
      const given = policy({ [plugin]: { ...defaults, ...args } });
      expect(await firstCycle(given, nodes, workloads, { objects: [priorityClass("high", 1000)], ...more })).toBe(
        evicted,
      );
    });
  });
}

cases("RemovePodsViolatingNodeTaints", {}, [
  ["evicts", {}, [tainted("a"), b], [on("ab")], "web@a"],
  ["spares a pod that tolerates it", {}, [tainted("a"), b], [on("a", "web", TOLERANT)], ""],
  ["ignores PreferNoSchedule", {}, [tainted("a", "PreferNoSchedule"), b], [on("a")], ""],
  ["unless told", { includePreferNoSchedule: true }, [tainted("a", "PreferNoSchedule"), b], [on("a")], "web@a"],
  ["skips excluded taints", { excludedTaints: ["old=yes"] }, [tainted("a"), b], [on("a")], ""],
  ["keeps to included taints", { includedTaints: ["new"] }, [tainted("a"), b], [on("a")], ""],
  ["skips excluded namespaces", { namespaces: { exclude: ["default"] } }, [tainted("a"), b], [on("a")], ""],
  ["keeps to included namespaces", { namespaces: { include: ["other"] } }, [tainted("a"), b], [on("a")], ""],
  [
    "keeps to its label selector",
    { labelSelector: { matchLabels: { app: "db" } } },
    [tainted("a"), b],
    [on("a"), on("a", "db")],
    "db@a",
  ],
]);

const FAST = { matchExpressions: [{ key: "fast", operator: "Exists" }] };
const [REQUIRED, PREFERRED] = ["required", "preferred"].map((kind) => `${kind}DuringSchedulingIgnoredDuringExecution`);
const needsFast = on("a", "web", {
  pod: { affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [FAST] } } } },
});
const likesFast = on("a", "web", {
  pod: { affinity: { nodeAffinity: { [PREFERRED]: [{ weight: 1, preference: FAST }] } } },
});
const fast = (name, more) => node(name, { labels: { fast: "yes" }, ...more });
const preferring = { nodeAffinityType: [PREFERRED] };

cases("RemovePodsViolatingNodeAffinity", { nodeAffinityType: [REQUIRED] }, [
  ["evicts a pod that fits elsewhere", {}, [a, fast("b")], [needsFast], "web@a"],
  ["spares one that does not", {}, [a, fast("b", { cpu: "500m" })], [needsFast], ""],
  [
    "ignores a plain node selector",
    {},
    [a, fast("b")],
    [on("a", "web", { pod: { nodeSelector: { fast: "yes" } } })],
    "",
  ],
  ["ignores preferences by default", {}, [a, fast("b")], [likesFast], ""],
  [
    "evicts for a preferred node even if that is full",
    preferring,
    [a, fast("b", { cpu: "500m" })],
    [likesFast],
    "web@a",
  ],
  ["spares a pod on as good a node", preferring, [fast("a"), fast("b")], [likesFast], ""],
]);

const shunning = (app, topologyKey, more) => ({
  pod: {
    ...more,
    affinity: { podAntiAffinity: { [REQUIRED]: [{ topologyKey, labelSelector: { matchLabels: app } }] } },
  },
});
const [ZONE, HOST] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];
const zoned = (name, zone) => node(name, { zone });
const rival = (name, more) => on("a", name, { labels: { team: "x" }, ...shunning({ team: "x" }, HOST, more) });

cases("RemovePodsViolatingInterPodAntiAffinity", {}, [
  ["evicts all but one", {}, [a, b], [on("aaab", "web", { pod: apart("web") })], "web@a web@a"],
  ["evicts the lower priority", {}, [a, b], [rival("high", HIGH), rival("low")], "low@a"],
  ["evicts only the pod that has the rule", {}, [a, b], [on("a", "db"), on("a", "web", { pod: apart("db") })], "web@a"],
  [
    "looks across the domain",
    {},
    [zoned("a", "x"), zoned("b", "x")],
    [on("b", "db"), on("a", "web", shunning({ app: "db" }, ZONE))],
    "web@a",
  ],
  [
    "keeps to the namespace",
    {},
    [a, b],
    [on("a", "db", { namespace: "other" }), on("a", "web", { pod: apart("db") })],
    "",
  ],
]);

const operated = (name, image) => {
  const { metadata, spec, ...rest } = pod(name, { nodeName: "a" });
  const ownerReferences = [{ apiVersion: "a.b/v1", kind: "Cluster", name: "db", uid: "1", controller: true }];
  return {
    ...rest,
    metadata: { ...metadata, ownerReferences },
    spec: { ...spec, containers: [{ name: "db", image }] },
  };
};
const imagesOf = (...images) => ({ objects: images.map((image, at) => operated(`db-${at}`, image)) });

cases("RemoveDuplicates", {}, [
  ["leaves each node its share, rounded up", {}, [a, b], [on("aaaaa")], "web@a web@a"],
  ["counts only feasible nodes", {}, [a, b, tainted("c")], [on("aaa")], "web@a"],
  ["needs two of them", {}, [a, tainted("b")], [on("aaa")], ""],
  ["does not ask whether they have room", {}, [a, node("b", { cpu: "1m" })], [on("aa")], "web@a"],
  ["takes one owner's pods with the same images for duplicates", {}, [a, b], [], "db@a", imagesOf("db:1", "db:1")],
  ["but not those with other images", {}, [a, b], [], "", imagesOf("db:1", "db:2")],
  ["tells owners apart", {}, [a, b], [on("a"), on("a", "db")], ""],
  ["skips excluded owners", { excludeOwnerKinds: ["ReplicaSet"] }, [a, b], [on("aa")], ""],
]);

const spread = (letters, constraint = {}) => on(letters, "web", { spread: constraint });
const BY_VERSION = {
  maxSkew: 1,
  topologyKey: HOST,
  whenUnsatisfiable: "DoNotSchedule",
  labelSelector: { matchLabels: { team: "x" } },
  matchLabelKeys: ["version"],
};
const SOFT = { whenUnsatisfiable: "ScheduleAnyway" };
const onlyOnA = (constraint) => ({ ...spread("aa", constraint), pod: { nodeSelector: { [HOST]: "a" } } });
const version = (letters, name) =>
  on(letters, name, { labels: { team: "x", version: name }, pod: { topologySpreadConstraints: [BY_VERSION] } });
const tiny = node("b", { cpu: "1m" });

cases("RemovePodsViolatingTopologySpreadConstraint", {}, [
  ["moves as few as mend the skew", {}, [a, b], [spread("aaaaa")], "web@a web@a"],
  ["fills several domains", {}, [a, b, c], [spread("aaaaaa")], "web@a web@a web@a web@a"],
  ["rests within maxSkew", {}, [a, b], [spread("aaab", { maxSkew: 2 })], ""],
  ["ignores soft constraints", {}, [a, b], [spread("aa", SOFT)], ""],
  ["unless told", { constraints: ["ScheduleAnyway"] }, [a, b], [spread("aa", SOFT)], "web@a"],
  ["ignores minDomains", {}, [a, b], [spread("aabb", { minDomains: 3 })], ""],
  ["wants the pod to fit a sparse domain", {}, [a, tiny], [spread("aa")], ""],
  ["unless told not to", { topologyBalanceNodeFit: false }, [a, tiny], [spread("aa")], "web@a"],
  [
    "counts each value of matchLabelKeys apart",
    {},
    [a, b],
    [version("aa", "old"), version("bb", "new")],
    "new@b old@a",
  ],
  ["leaves out nodes that the pod may not use", { topologyBalanceNodeFit: false }, [a, b], [onlyOnA()], ""],
  [
    "but not under Ignore",
    { topologyBalanceNodeFit: false },
    [a, b],
    [onlyOnA({ nodeAffinityPolicy: "Ignore" })],
    "web@a",
  ],
  ["counts tainted nodes", { topologyBalanceNodeFit: false }, [a, tainted("b")], [spread("aa")], "web@a"],
  [
    "but not under Honor",
    { topologyBalanceNodeFit: false },
    [a, tainted("b")],
    [spread("aa", { nodeTaintsPolicy: "Honor" })],
    "",
  ],
  [
    "does not count protected pods",
    {},
    [a, b],
    [spread("aa"), on("b", "bare", { kind: "Pod", labels: { app: "web" } })],
    "web@a",
  ],
]);

const heavy = (letters, name, more) => on(letters, name, { cpu: "3", ...more });
const BEST_EFFORT = { cpu: undefined, memory: undefined };
const SHY = { annotations: { "descheduler.alpha.kubernetes.io/prefer-no-eviction": "" } };
const guaranteed = { pod: { containers: [{ name: "firm", resources: { limits: { cpu: "3", memory: "100Mi" } } }] } };

cases("LowNodeUtilization", { thresholds: { cpu: 20 }, targetThresholds: { cpu: 50 } }, [
  ["stops when the source is at its target", {}, [a, b], [on("aaaaaaa")], "web@a web@a"],
  ["stops when the pooled room is used up", {}, [a, b], [on("aaaaaaaaaabb")], "web@a web@a web@a"],
  ["needs an underused node", {}, [a, b], [on("aaaaaaabbb")], ""],
  ["needs more of them than numberOfNodes", { numberOfNodes: 1 }, [a, b], [on("aaaaaaa")], ""],
  ["takes no cordoned node for underused", {}, [a, b], [on("aaaaaaa", "web", TOLERANT)], "", B_CORDONED],
  ["takes BestEffort first", {}, [a, b], [heavy("aa"), on("a", "idle", BEST_EFFORT)], "idle@a web@a"],
  [
    "takes a pod that prefers to stay last",
    { evictionLimits: { node: 1 } },
    [a, b],
    [heavy("aaa", "shy", SHY), heavy("a")],
    "web@a",
  ],
  ["needs an overused node", {}, [a, b], [on("aaaaa")], ""],
  ["takes the lowest priority first", {}, [a, b], [heavy("a", "high", { pod: HIGH }), heavy("a", "low")], "low@a"],
  ["takes Burstable before Guaranteed", {}, [a, b], [heavy("a", "firm", guaranteed), heavy("a", "loose")], "loose@a"],
  [
    "takes the node with the most memory first",
    {},
    [a, b, c],
    [on("a", "wide", { cpu: "9" }), on("b", "deep", { cpu: "6", memory: "1Gi" })],
    "deep@b",
  ],
  ["wants a destination's taints tolerated", {}, [a, tainted("b")], [on("aaaaaaa")], ""],
  ["skips excluded namespaces", { evictableNamespaces: { exclude: ["default"] } }, [a, b], [on("aaaaaaa")], ""],
  ["keeps to its own limit", { evictionLimits: { node: 1 } }, [a, b], [on("aaaaaaa")], "web@a"],
  [
    "measures from the mean",
    { useDeviationThresholds: true, thresholds: { cpu: 10 }, targetThresholds: { cpu: 10 } },
    [a, b],
    [on("aaaaaaaabbbb")],
    "web@a",
  ],
]);

cases("HighNodeUtilization", { thresholds: { cpu: 20 } }, [
  ["empties underused nodes", {}, [a, b], [on("aabbb")], "web@a web@a"],
  ["counts no room on a cordoned node", {}, [a, b], [on("aabbb", "web", TOLERANT)], "", B_CORDONED],
  ["does nothing when all are underused", {}, [a, b], [on("ab")], ""],
  ["takes the emptiest first, while there is room", {}, [a, b, c], [on("aab"), on("c", "big", { cpu: "9" })], "web@b"],
  [
    "can keep to pods that request the resource",
    { evictionModes: ["OnlyThresholdingResources"] },
    [a, b],
    [on("abbb"), on("a", "idle", { cpu: undefined })],
    "web@a",
  ],
]);
