// Why a pod is Pending, why it is on its node, why there is no pod, and why a node is still there.

import { kindOfRef, nameOfRef, parseRef, type Ref } from "../../api/ref.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { InputError } from "../../support/input-error.ts";
import { nearest } from "../../support/nearest.ts";
import { listed } from "../../support/phrases.ts";
import { explainNode } from "./explain-node.ts";
import { explainPod } from "./explain-pod.ts";
import type { Explanation } from "./explanation.ts";
import { objectLives } from "./object-history.ts";
import { isRefusal } from "./pick-attempt.ts";
import { type ExplainOptions, type ReplayableRun, replayableRunOf } from "./replayable-run.ts";

function knownSubjects({ finished: { world } }: ReplayableRun): Ref[] {
  const present = objectLives.rows(world).flatMap(([ref, { workload }]) => [ref, workload]);
  const refused = world.log.all().flatMap(({ reason, object }) => (isRefusal(reason) ? [object] : []));
  return [...new Set([...present, ...refused])];
}

function unknownSubject(subject: Ref, known: readonly Ref[]): InputError {
  const meant = nearest(nameOfRef(subject), known.map(nameOfRef));
  const namesakes = known.filter((ref) => nameOfRef(ref) === meant);
  const ofKind = known.filter((ref) => kindOfRef(ref) === kindOfRef(subject));
  const workloads = known.filter((ref) => !["Pod", "Node", "ReplicaSet"].includes(kindOfRef(ref)));
  const offered = listed(ofKind.length > 0 ? ofKind : workloads, 6) || "no pods or workloads";
  const mend = namesakes.length > 0 ? `Did you mean ${namesakes.slice(0, 3).join(" or ")}?` : `It has ${offered}.`;
  return new InputError({ message: `no pod, workload or node named ${subject} exists at any time in the run`, mend });
}

/** `target` is a reference to a pod, a workload or a node, as a user would type it. Throws `InputError`. */
export async function explain(scenario: Scenario, target: string, options: ExplainOptions = {}): Promise<Explanation> {
  const ownerKinds = scenario.existing.flatMap(
    ({ metadata }) => metadata.ownerReferences?.map(({ kind }) => kind) ?? [],
  );
  const subject = parseRef(target, new Set(ownerKinds));
  if (subject === undefined) {
    const mend = "Write kind/name or kind/namespace/name, such as pod/web-0, deployment/shop/web or node/worker-1.";
    throw new InputError({ message: `${JSON.stringify(target)} is not a reference`, mend });
  }
  const run = await replayableRunOf(scenario, subject, options);
  const known = knownSubjects(run);
  if (!known.includes(subject)) throw unknownSubject(subject, known);
  return kindOfRef(subject) === "Node" ? explainNode(run) : explainPod(run);
}
