// What a run can read although the API server would not take it as it is written.

import { hookOf } from "../api/hooks.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import { handlersOf, PROBES } from "../api/validation/container.ts";
import { isWorkload, podSpecOf } from "../api/workload.ts";
import type { Notice } from "../engine/notices.ts";
import { valueAt } from "../support/json.ts";
import { listed } from "../support/phrases.ts";
import { mapsIn, valuesOfField } from "../support/walk.ts";
import { isDumped, isLive } from "./manifests/live.ts";
import { withNulls } from "./manifests/nulls.ts";

const LARGEST_COUNT = 2 ** 31 - 1;

function* faultsIn(manifest: KubeObject): Generator<string> {
  const spec = podSpecOf(manifest);
  if (!spec) return;
  if (["command", "args"].some((field) => valuesOfField(spec, field).some((word) => typeof word !== "string")))
    yield "a word of a command or its args is not in quotes";
  for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) {
    for (const probe of PROBES.filter((name) => valueAt(container, [name])))
      if (handlersOf(valueAt(container, [probe])).length === 0) yield `a ${probe} has no handler`;
  }
  for (const [field, value] of isWorkload(manifest) ? Object.entries(manifest.spec) : [])
    if (typeof value === "number" && value > LARGEST_COUNT && !/^(?:active|starting)Deadline/.test(field))
      yield `${field} is too large`;
  for (const map of mapsIn(withNulls(manifest))) {
    for (const [field, list] of Object.entries(map))
      if (Array.isArray(list) && list.includes(null) && !/^(?:command|args|values)$/.test(field))
        yield `${field} has an empty item`;
  }
}

/** What is there at time 0 may be a sketch of a workload, so only an applied manifest puts a verdict in doubt. */
function noticesOn(manifest: KubeObject, isApplied: boolean): Notice[] {
  const [object, { name, generateName }] = [refOf(manifest), manifest.metadata];
  const notices: Notice[] = [];
  const warn = (topic: string, message: string) =>
    notices.push({ kind: "warning", id: `${topic}/${name}`, object, message });
  const faults = [...new Set(faultsIn(manifest))];
  const message = `The API server would refuse ${object}: ${listed(faults)}. The simulation accepts it anyway.`;
  if (faults.length > 0 && isApplied)
    notices.push({
      kind: "unmodelled",
      id: `invalid/${name}`,
      object,
      message,
      impact: { effect: "delay", workload: object },
    });
  else if (faults.length > 0) warn("invalid", message);
  if (isApplied && generateName && name.startsWith(generateName) && !hookOf(manifest))
    warn(
      "generated-name",
      `${object} has a generateName, which kubectl apply refuses. The simulation creates it as kubectl create would.`,
    );
  return notices;
}

/** `given` are there at time 0, and `applied` change a running cluster. */
export const noticesOnLetThrough = (given: readonly KubeObject[], applied: readonly KubeObject[]): Notice[] => [
  ...given.filter((object) => !isLive(object) && !isDumped(object)).flatMap((object) => noticesOn(object, false)),
  ...applied.filter((object) => !isDumped(object)).flatMap((object) => noticesOn(object, true)),
];
