// What became of a manifest, in a form that is equal for kubectl and the simulator when they agree.
import { parseQuantity } from "@simsched/core/api/quantity";
import { refOf } from "@simsched/core/api/ref";
import { type Schema, schemaAt, schemaOf } from "@simsched/core/api/schema";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { seededChooser } from "@simsched/core/engine/choices/chooser";
import { noticesOf } from "@simsched/core/engine/notices";
import { scenarioFromText } from "@simsched/core/scenario/load";
import { refusedRequests } from "@simsched/core/scenario/timeline/user-request";
import { prepare } from "@simsched/core/simulation/prepare";
import { Simulation } from "@simsched/core/simulation/simulation";
import { changesBetween } from "@simsched/core/support/changes";
import { formatPath, InputError } from "@simsched/core/support/input-error";
import { isMap, type JsonMap } from "@simsched/core/support/json";
import type { ApplyCase } from "./cases/applies.ts";

export interface Applied {
  version: string;
  /** The object after the case's history. */
  dump?: KubeObject;
  /** A `refusal`, or the stored object's content. */
  outcome: JsonMap;
}

/** kubectl and the controllers write these, and the simulator gives a Job's to its pods alone. */
const BOOKKEEPING =
  /last-applied-configuration$|^deployment\.kubernetes\.io\/|^deprecated\.daemonset|controller-uid$|job-name$/;

/** Quantities by their value, and without what is empty, which Go writes or leaves out by the field's type. */
function normalized(value: unknown, schema: Schema | undefined): unknown {
  if (schema?.type === "quantity") return String(parseQuantity(value as string)?.nanos);
  if (Array.isArray(value))
    return value.length > 0 ? value.map((item) => normalized(item, schema?.items) ?? {}) : undefined;
  if (!isMap(value)) return value === false || value === null ? undefined : value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [
      key,
      BOOKKEEPING.test(key) || inner === undefined ? undefined : normalized(inner, schemaAt(schema, key)),
    ])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The simulator holds no Secret's values, and gives a Service neither addresses nor defaults. */
function comparedPart(object: KubeObject): object {
  const { data, stringData, spec } = object as KubeObject & { data?: JsonMap; stringData?: JsonMap; spec: JsonMap };
  if (object.kind === "Secret") return { keys: Object.keys({ ...data, ...stringData }).sort() };
  if (object.kind !== "Service") return object;
  const ports = (spec.ports as JsonMap[] | undefined)?.map(({ name, port }) => ({ name, port }));
  return { spec: { selector: spec.selector, ports, clusterIP: spec.clusterIP === "None" ? "None" : undefined } };
}

export function contentOf(object: KubeObject): JsonMap {
  const { labels, annotations, finalizers } = object.metadata;
  return normalized(
    { ...comparedPart(object), metadata: { labels, annotations, finalizers }, status: undefined },
    schemaOf(object),
  ) as JsonMap;
}

/** A controller would have given it a status. A Job and a CronJob may have none yet. */
const asRun = (dump: KubeObject) =>
  dump.apiVersion === "apps/v1" ? { ...dump, status: { observedGeneration: 1 } } : dump;

/** The run ends at once, since the real side has no controllers. */
async function simulate({ manifest, history = [] }: ApplyCase, { version, dump }: Applied, fromDump: boolean) {
  const steps = [...(fromDump ? [] : history), manifest];
  const files = Object.fromEntries(steps.map((step, at) => [`${at}.yaml`, String(step)]));
  const timeline = steps.map((step, at) => ({
    at: "0s",
    ...(typeof step === "string" ? { apply: `${at}.yaml` } : { patch: { target: refOf(dump!), strategic: step } }),
  }));
  const written = {
    apiVersion: "simsched/v1",
    kind: "Scenario",
    name: "apply",
    until: "1s",
    settings: { kubernetes: version },
  };
  try {
    const text = JSON.stringify({ ...written, objects: fromDump ? [asRun(dump!)] : [], timeline });
    const { scenario } = scenarioFromText(text, files).resolve("base");
    const { world } = new Simulation(await prepare(scenario), seededChooser(1)).run();
    const [applied] = scenario.timeline.at(-1)!.args as KubeObject[];
    const stored = applied && world.store.get(refOf(applied));
    const [refused] = refusedRequests(world);
    const said = [...scenario.notices, ...noticesOf(world)].map(({ message }) => message);
    return { outcome: refused ? { refusal: refused.summary } : stored ? contentOf(stored) : {}, said };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { outcome: { refusal: error.message }, said: [error.message] };
  }
}

/** A history is tried both ways: as the dump that it left, and played in the timeline. Refusals agree in any words. */
export async function compareApplied(apply: ApplyCase, real: Applied): Promise<string[]> {
  const differences: string[] = [];
  const shown = (value: unknown) => JSON.stringify(value) ?? "absent";
  for (const fromDump of real.dump ? [true, false] : [false]) {
    const { outcome, said } = await simulate(apply, real, fromDump);
    if (real.outcome.refusal && outcome.refusal) continue;
    if (apply.reported && said.some((message) => message.includes(apply.reported!))) continue;
    const changes = changesBetween(real.outcome, outcome);
    const refusal = changes.filter(({ path }) => path[0] === "refusal");
    for (const { path, before, after } of refusal.length > 0 ? refusal : changes)
      differences.push(
        `${formatPath(path)}${fromDump ? ", from the dump" : ""}\n  real:      ${shown(before)}\n  simulated: ${shown(after)}`,
      );
  }
  return differences;
}
