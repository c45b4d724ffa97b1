// Plays the request cases on a real control plane. `pnpm conformance:requests` rewrites their recorded answers.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, collectionPath, ignoreMissing, objectPath } from "./api-client.ts";
import { type ControlPlane, startControlPlane } from "./control-plane.ts";
import { REQUEST_CASES, type RequestCase, withoutPodNames } from "./request-cases.ts";

/** For the API server to load a policy, or for a controller to act. */
const SETTLE_MS = 1500;
const PODS = collectionPath("Pod", "default");
const EVENTS = "/api/v1/namespaces/default/events";
const NODE = { apiVersion: "v1", kind: "Node", metadata: { name: "a" } };

function request({ api }: ControlPlane, { act, objects }: RequestCase): Promise<unknown> {
  if (act.cordon) return api("PATCH", objectPath(NODE), { spec: { unschedulable: true } });
  const path = objectPath(objects[0]!);
  if (act.scale) return api("PATCH", `${path}/scale`, { spec: { replicas: act.scale.replicas } });
  if (act.delete) return api("DELETE", path);
  return api("POST", `${path}/eviction`, { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: "web" } });
}

/** Null when nothing is refused. */
async function answerTo(plane: ControlPlane, one: RequestCase): Promise<string | null> {
  try {
    await request(plane, one);
  } catch (error) {
    if (error instanceof ApiError) return error.message;
    throw error;
  }
  if (!one.event) return null;
  await sleep(SETTLE_MS);
  const { items } = await plane.api<{ items: { reason: string; message: string }[] }>("GET", EVENTS);
  return items.find(({ reason }) => reason === one.event)?.message ?? null;
}

async function play(plane: ControlPlane, one: RequestCase): Promise<string | null> {
  const objects = [NODE, ...one.objects, ...one.guard];
  for (const object of objects) await plane.create(object);
  await sleep(SETTLE_MS);
  const answer = await answerTo(plane, one);
  for (const object of one.guard.toReversed()) await plane.api("DELETE", objectPath(object));
  await sleep(SETTLE_MS);
  for (const object of [NODE, ...one.objects]) await plane.api("DELETE", objectPath(object)).catch(ignoreMissing);
  for (const path of [PODS, EVENTS]) await plane.api("DELETE", path, { gracePeriodSeconds: 0 });
  return answer && withoutPodNames(answer);
}

const plane = await startControlPlane({
  controllers: ["replicaset", "statefulset", "endpoint", "endpointslice"],
  holdScheduler: true,
  // The API server then looks up a Service's endpoints, and dials nothing when there are none.
  apiserverFlags: ["--enable-aggregator-routing"],
  controllerFlags: ["--use-service-account-credentials"],
});
try {
  const answers: Record<string, string | null> = {};
  for (const one of REQUEST_CASES) answers[one.name] = await play(plane, one);
  writeFileSync(join(import.meta.dirname, "../fixtures/requests.json"), `${JSON.stringify(answers, null, 2)}\n`);
} finally {
  plane.stop();
}
