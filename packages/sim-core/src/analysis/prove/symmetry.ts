// Which nodes and pods a search may swap for one another.

import type { Node } from "../../api/shapes/node.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import { objectsAppliedBy } from "../../scenario/timeline/actions.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { groupBy } from "../../support/collections.ts";
import { canonicalJson } from "../../support/json.ts";
import { hasText, textsIn } from "../../support/walk.ts";

export interface Symmetry {
  /** For each node that has a twin, the name of the first of its twins. */
  nodeClasses: ReadonlyMap<string, string>;
  /** Every word of the input that is not state, so cannot be renamed with it. */
  fixedNames: ReadonlySet<string>;
}

/** From this size on the scheduler looks at a sample of the nodes, in their order. */
const SAMPLING_STARTS_AT = 100;
const RENAMED_WITH_THEIR_NODE = new Set(["Node", "Pod", "CSINode"]);

const wordsOf = (data: unknown): string[] => [...textsIn(data)].flatMap((text) => text.split(/[^\w.-]+/));

const ABOUT_NODES = /nodeName|(?:^|["'/])(?:Node|nodes)\b/;

/** A provisioner goes through nodes in order; patterns, policies and users' code can pick one without naming it. */
function mayTellNodesApart({ scenario, existing, hasUserCode }: Prepared) {
  const { expect, created, timeline } = scenario;
  const policies = [...existing, ...created, ...timeline.flatMap(objectsAppliedBy)].filter(({ kind }) =>
    kind.endsWith("Policy"),
  );
  return (
    hasUserCode ||
    canAddNodes(scenario) ||
    expect.some(({ args }) => "matches" in args) ||
    policies.some(({ spec }) => hasText(spec, ABOUT_NODES))
  );
}

export function symmetryOf(prepared: Prepared): Symmetry {
  const { created, timeline, expect, settings } = prepared.scenario;
  const others = prepared.existing.filter(({ kind }) => !RENAMED_WITH_THEIR_NODE.has(kind));
  const fixedNames = new Set(wordsOf([created, timeline, expect, settings, others]));
  const nodes = prepared.existing.filter((object): object is Node => object.kind === "Node");
  if (nodes.length >= SAMPLING_STARTS_AT || mayTellNodesApart(prepared)) return { nodeClasses: new Map(), fixedNames };

  const namelessForm = ({ metadata: { name, labels, annotations }, spec, status }: Node) =>
    canonicalJson({ labels, annotations, spec, status }).replaceAll(JSON.stringify(name), "");
  const unnamed = nodes.filter(({ metadata }) => !fixedNames.has(metadata.name));
  const classes = [...groupBy(unnamed, namelessForm).values()].filter((twins) => twins.length > 1);
  const nodeClasses = new Map(
    classes.flatMap((twins) => twins.map(({ metadata }) => [metadata.name, twins[0]!.metadata.name] as const)),
  );
  return { nodeClasses, fixedNames };
}
