// Completion indexes of an Indexed Job. The status lists the finished ones as ranges: `0-3,7`.

import { withMetadata } from "../../api/edits.ts";
import type { Pod } from "../../api/shapes/pod.ts";

const INDEX_KEY = "batch.kubernetes.io/job-completion-index";

type Range = [first: number, last: number];

const parse = (text = ""): Range[] =>
  text
    .split(",")
    .filter(Boolean)
    .map((part) => {
      const [first, last = first] = part.split("-").map(Number);
      return [first!, last!];
    });

export const indexOf = (pod: Pod): number => Number(pod.metadata.annotations?.[INDEX_KEY]);

export function withIndex(blank: Pod, index: number): Pod {
  const { generateName, labels, annotations } = blank.metadata;
  const entry = { [INDEX_KEY]: `${index}` };
  const own = {
    generateName: `${generateName}${index}-`,
    labels: { ...labels, ...entry },
    annotations: { ...annotations, ...entry },
  };
  return withMetadata(blank, { ...own });
}

export function addIndex(completed: string | undefined, index: number): string {
  const merged: Range[] = [];
  for (const range of [...parse(completed), [index, index] as Range].sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && range[0] <= last[1] + 1) last[1] = Math.max(last[1], range[1]);
    else merged.push(range);
  }
  return merged.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

/** The lowest indexes that are neither complete nor taken. */
export function freeIndexes(completed: string | undefined, taken: ReadonlySet<number>, count: number): number[] {
  const ranges = parse(completed);
  const free: number[] = [];
  for (let index = 0; free.length < count; index++) {
    if (ranges[0] && index >= ranges[0][0]) index = ranges.shift()![1];
    else if (!taken.has(index)) free.push(index);
  }
  return free;
}
