// Gives random clusters to the real descheduler, from PATH, for one cycle. Prints what it evicts, a case on each line.
// Usage: pnpm conformance:descheduler FIRST_SEED COUNT
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Pod } from "@simsched/core/api/shapes/pod";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import type { World } from "@simsched/core/engine/world";
import { scenarioFromText } from "@simsched/core/scenario/load";
import { prepare } from "@simsched/core/simulation/prepare";
import { Simulation } from "@simsched/core/simulation/simulation";
import { collectionPath } from "./api-client.ts";
import { CYCLE, deschedulingCase } from "./cases/descheduling.ts";
import { type ControlPlane, startControlPlane } from "./control-plane.ts";
import { evictedAmong } from "./evicted-pods.ts";

const RUNS = 2;
const KINDS = ["PriorityClass", "Node", "Pod", "PodDisruptionBudget"];
const NAMESPACES = ["default", "shop"];

/** Without what the API server gives out. A budget's status is left to the real controller. */
function asRequest(world: World, { metadata, status, ...object }: KubeObject): KubeObject {
  const { name, namespace, labels, annotations } = metadata;
  const ownerReferences = metadata.ownerReferences?.map((owner) => ({ ...owner, uid: owner.name }));
  const request = { ...object, metadata: { name, namespace, labels, annotations, ownerReferences } };
  if (object.kind !== "Pod") return object.kind === "Node" ? { ...request, status } : request;
  const { phase, conditions, startTime, containerStatuses, initContainerStatuses } = status as Pod["status"];
  const ageMs = startTime && world.nowMs - world.wiring.calendar.instantOf(startTime);
  const started = ageMs ? new Date(Date.now() - ageMs).toISOString() : undefined;
  return { ...request, status: { phase, conditions, startTime: started, containerStatuses, initContainerStatuses } };
}

const itemsOf = async <T>({ api }: ControlPlane, kind: string) =>
  (await api<{ items: T[] }>("GET", collectionPath(kind))).items;

async function evictionsIn(plane: ControlPlane, world: World, policy: object): Promise<string> {
  for (const object of KINDS.flatMap((kind) => world.store.list(kind)))
    if (!object.metadata.name.startsWith("system-")) await plane.create(asRequest(world, object));
  const budgets = () => itemsOf<{ status: { observedGeneration?: number } }>(plane, "PodDisruptionBudget");
  do await sleep(300);
  while ((await budgets()).some(({ status }) => !status.observedGeneration));

  const file = join(dirname(plane.kubeconfig), "policy.json");
  writeFileSync(file, JSON.stringify(policy));
  const flags = [`--policy-config-file=${file}`, `--kubeconfig=${plane.kubeconfig}`, "--secure-port=0"];
  await promisify(execFile)("descheduler", flags);
  const evicted = evictedAmong(await itemsOf(plane, "Pod"));

  const paths = KINDS.flatMap((kind) => NAMESPACES.map((namespace) => collectionPath(kind, namespace)));
  for (const path of new Set(paths)) {
    const own = "fieldSelector=metadata.name!=system-node-critical,metadata.name!=system-cluster-critical";
    await plane.api("DELETE", `${path}?${own}`, { gracePeriodSeconds: 0 });
  }
  return evicted;
}

const [first = 0, count = 8] = process.argv.slice(2).map(Number);
const plane = await startControlPlane({ controllers: ["disruption"], holdScheduler: true });
try {
  await plane.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } });
  for (let seed = first; seed < first + count; seed++) {
    const { id, scenario } = deschedulingCase(seed);
    const source = scenarioFromText(
      JSON.stringify({ apiVersion: "simsched/v1", kind: "Scenario", name: "case", ...scenario }),
    );
    const { world } = new Simulation(await prepare(source.resolve("base").scenario), seededChooser(1)).runUntil(
      CYCLE.beforeMs,
    );
    const evictions = new Set<string>();
    for (let run = 0; run < RUNS; run++) evictions.add(await evictionsIn(plane, world, scenario.objects[0]!));
    console.log(JSON.stringify({ id, scenario, evictions: [...evictions] }));
  }
} finally {
  plane.stop();
}
