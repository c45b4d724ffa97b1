// From the paths of `simsched diff` to its two sides and its cluster.
import { devNull } from "node:os";
import { dirname } from "node:path";
import type { DiffInput } from "../analysis/diff/diff.ts";
import { BASE_VARIANT } from "../scenario/format/schema.ts";
import { emptyCluster } from "../scenario/load.ts";
import type { Manifests } from "../scenario/scenario.ts";
import { InputError } from "../support/input-error.ts";
import { once } from "../support/memo.ts";
import { type ReadOptions, readInput, readManifests } from "./read.ts";
import { isFolder } from "./rendering/repository.ts";
import { soleSource } from "./sole-source.ts";

export interface ChangePaths {
  /** Absent when there was nothing before. */
  base?: string;
  head: string;
  cluster: readonly string[];
}

const NOTHING: Manifests = { objects: [], notices: [] };

/** `files` and `folders` are all that was read. Throws `InputError`. */
export async function readChange(paths: ChangePaths, options: ReadOptions) {
  if ([paths.base, paths.head, ...paths.cluster].filter((path) => path === "-").length > 1) {
    throw new InputError({ message: "only one input can be standard input", mend: "Save the others to files." });
  }
  const given = paths.cluster.length > 0 ? await readInput(paths.cluster, options) : undefined;
  const cluster = given ? soleSource(given.sources, "diff") : emptyCluster(options);
  const rendering = {
    workTree: isFolder(paths.head) ? paths.head : dirname(paths.head),
    destination: once(() => {
      const { existing, created, features } = cluster.resolve(BASE_VARIANT).scenario;
      return {
        configMaps: [...existing, ...created].filter(({ kind }) => kind === "ConfigMap"),
        kubernetes: features.version,
      };
    }),
  };
  const sideAt = (path?: string) =>
    path === undefined || path === devNull ? undefined : readManifests([path], { ...options, ...rendering });
  const [base, head] = [await sideAt(paths.base), await sideAt(paths.head)];
  const input: DiffInput = { base: base ?? NOTHING, head: head ?? NOTHING, cluster };
  const read = [base, head, given].flatMap((part) => part?.files ?? []);
  return {
    input,
    files: read.flatMap(({ inputs }) => [...inputs]),
    folders: read.flatMap(({ folders }) => [...folders]),
  };
}
