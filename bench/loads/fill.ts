// An empty cluster that is filled at once: the loads on which the real scheduler is timed too.
import { equal } from "node:assert/strict";
import {
  app,
  HOST,
  type Load,
  node,
  numbered,
  podsThatAre,
  REPLICAS,
  type RunReport,
  scenario,
  spreadOver,
  ZONE,
} from "./load.ts";

const RULES = {
  plain: () => ({}),
  spread: (name: string) => ({
    topologySpreadConstraints: [spreadOver(ZONE, name), spreadOver(HOST, name, "ScheduleAnyway")],
  }),
  apart: (name: string) => ({
    affinity: {
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [
          { topologyKey: HOST, labelSelector: { matchLabels: { app: name } } },
        ],
      },
    },
  }),
};

export interface Fill {
  shape: keyof typeof RULES;
  nodes: number;
  pods: number;
}

export const objectsOf = ({ shape, nodes, pods }: Fill) => ({
  nodes: numbered(nodes, node),
  deployments: numbered(pods / REPLICAS, (number) =>
    app(`app-${number}`, number, { pod: RULES[shape](`app-${number}`) }),
  ),
});

export function fillLoad(fill: Fill): Load {
  const name = `${fill.shape}-${fill.nodes}-${fill.pods}`;
  const { nodes, deployments } = objectsOf(fill);
  return {
    name,
    command: "run",
    input: scenario(name, { objects: [...nodes, ...deployments] }),
    check: ({ runs }: RunReport) => equal(podsThatAre("ready", runs[0]!), fill.pods, "Ready pods"),
  };
}
