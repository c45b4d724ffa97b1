// The autoscaler's own Deployment, where the input has it.

import { holdsNode, isTerminating } from "../../api/pod/state.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Container, Pod } from "../../api/shapes/pod.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { podSpecOf } from "../../api/workload.ts";
import type { Change } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { GROUP_FLAGS, isWithoutEffect } from "./settings.ts";

const PROGRAM = /(?:^|\/)cluster-autoscaler(?:-a[mr][dm]64)?(?:$|[:@])/;

export const runsAutoscaler = ({ image = "", command = [] }: Container): boolean =>
  PROGRAM.test(image) || PROGRAM.test(String(command[0]));

const autoscalerIn = (object: KubeObject) => podSpecOf(object)?.containers.find(runsAutoscaler);

export const isAutoscalerDeployment = (object: KubeObject): object is Deployment =>
  object.kind === "Deployment" && autoscalerIn(object) !== undefined;

export type Flag = [name: string, value: string];

const unquoted = (text: string) => text.replace(/^(["'])(.*)\1$/, "$2");
const FLAG = /^--?([a-z][\w-]*)(?:=(.*))?$/is;

/** In the order given. One without a value is `true`. */
export function flagsOfContainer({ command = [], args = [] }: Container): Flag[] {
  const given = [...command, ...args].map(String);
  const isScript = /(?:^|\/)(?:ba)?sh$/.test(given[0] ?? "");
  const words = isScript
    ? (
        given
          .slice(2)
          .join(" ")
          .match(/[^\s\\]+/g) ?? []
      ).map(unquoted)
    : given;
  return words.flatMap((word, at): Flag[] => {
    const [, name, value] = FLAG.exec(word) ?? [];
    const next = words[at + 1];
    return name ? [[name, unquoted(value ?? (next === undefined || FLAG.test(next) ? "true" : next))]] : [];
  });
}

export const flagsOfDeployment = (deployment: Deployment): Flag[] => flagsOfContainer(autoscalerIn(deployment)!);

const effectOf = (object: KubeObject | undefined) =>
  object && isAutoscalerDeployment(object) && object.spec.replicas !== 0
    ? flagsOfDeployment(object).filter(([name]) => GROUP_FLAGS.includes(name) || !isWithoutEffect(name))
    : undefined;

/** The flags of a run are those that it began with. */
export function noticeChangedDeployment({ ref, before, after }: Change<Deployment>, world: World): void {
  const isSetUp = !before && world.nowMs === 0;
  if (isSetUp || before?.spec === after?.spec || deepEqual(effectOf(before), effectOf(after))) return;
  const message = `${ref} is stopped, started or given other flags during the run, but the simulated autoscaler continues unchanged. Make the change with a variant's patch instead.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: "autoscaler/changed",
    object: ref,
    message,
    impact: { effect: "nodes" },
  });
}

/** An autoscaler whose own pod finds no node is not there to add one. */
export const waitsForNodeItself = ({ store }: World, waiting: readonly Pod[]): boolean =>
  waiting.some(autoscalerIn) &&
  !store.list<Pod>("Pod").some((pod) => holdsNode(pod) && !isTerminating(pod) && autoscalerIn(pod));
