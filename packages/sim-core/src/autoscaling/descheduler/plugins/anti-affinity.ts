import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import { own } from "../../../support/json.ts";
import { antiAffinityOf, repels } from "../cluster-view.ts";
import { type Cycle, isInScope, leastImportantFirst } from "../cycle.ts";
import type { PluginScope } from "../policy.ts";

export function removePodsViolatingInterPodAntiAffinity(cycle: Cycle, scope: PluginScope): void {
  const nodeOf = new Map(cycle.nodes.flatMap((node) => cycle.view.podsOn(node).map((pod) => [pod, node] as const)));
  const staying = new Set([...nodeOf.keys()].filter((pod) => isInScope(pod, scope)));
  const domainOf = (pod: Pod, topologyKey: string) =>
    own(nodeOf.get(pod)!.metadata.labels, topologyKey) ?? nodeOf.get(pod);

  const byTopologyKey = new Map<string, Map<unknown, Pod[]>>();

  function rivalOf(pod: Pod): Pod | undefined {
    for (const term of antiAffinityOf(pod)) {
      const { topologyKey } = term;
      const domains = entryOf(byTopologyKey, topologyKey, () =>
        groupBy(staying, (other) => domainOf(other, topologyKey)),
      );
      const rival = domains
        .get(domainOf(pod, topologyKey))
        ?.find((other) => staying.has(other) && repels(pod, term, other));
      if (rival) return rival;
    }
    return undefined;
  }

  const candidates = [...staying].filter((pod) => rivalOf(pod) && cycle.isEvictable(pod) && cycle.passesNodeFit(pod));
  for (const pod of cycle.nodeByNode(candidates, leastImportantFirst)) {
    const rival = rivalOf(pod);
    if (rival && cycle.evict(pod, `Its anti-affinity forbids it to be near ${refOf(rival)}.`)) staying.delete(pod);
  }
}
