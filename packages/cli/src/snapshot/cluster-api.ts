// Discovery and paged lists, over any way to GET a path.
import { isMap, type JsonMap, type KindInfo, type KubeObject } from "@simsched/core/internal";
import * as z from "zod";
import { RequestFailure } from "./backoff.ts";

export type Get = (path: string) => Promise<string>;
export type Resource = Pick<KindInfo, "kind" | "apiVersion" | "plural">;

const PAGE_SIZE = 500;
/** A ConfigMap may hold a mebibyte. */
const CONFIG_MAP_PAGE_SIZE = 100;
const MOST_RESTARTS = 3;
const GONE = 410;

const groupsSchema = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(z.object({ groupVersion: z.string() })) })),
});
const versionSchema = z.object({ gitVersion: z.string() });
const resourcesSchema = z.object({ resources: z.array(z.object({ name: z.string(), kind: z.string() })) });
const pageSchema = z.object({
  metadata: z.object({ continue: z.string().optional() }),
  items: z
    .array(z.custom<JsonMap>((item) => isMap(item) && isMap(item.metadata) && typeof item.metadata.name === "string"))
    .nullable(),
});

/** Never quotes the reply, which may hold secrets. */
async function read<Reply>(get: Get, path: string, schema: z.ZodType<Reply>): Promise<Reply> {
  const text = await get(path);
  if (text.trim() === "") throw new RequestFailure("the reply is empty");
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new RequestFailure("the reply is not JSON");
  }
  const { data } = schema.safeParse(value);
  if (!data) throw new RequestFailure("the reply is not the list that was asked for");
  return data;
}

const rootOf = (apiVersion: string) => (apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);

export const servedVersion = async (get: Get) => (await read(get, "/version", versionSchema)).gitVersion;

/** The API versions of each group, the preferred one first. */
export async function servedGroups(get: Get): Promise<Map<string, string[]>> {
  const { groups } = await read(get, "/apis", groupsSchema);
  return new Map(groups.map(({ name, versions }) => [name, versions.map(({ groupVersion }) => groupVersion)]));
}

/** Each kind once, in the first of the versions that has it. */
export async function servedResources(get: Get, apiVersions: readonly string[]): Promise<Resource[]> {
  const found = new Map<string, Resource>();
  for (const apiVersion of apiVersions) {
    for (const { name, kind } of (await read(get, rootOf(apiVersion), resourcesSchema)).resources)
      if (!name.includes("/") && !found.has(kind)) found.set(kind, { kind, apiVersion, plural: name });
  }
  return [...found.values()];
}

/** Only what `keep` gives is held. When a continue token expires the list starts again, so that it is of one moment. */
export async function listAll<Kept>(
  get: Get,
  { kind, apiVersion, plural }: Resource,
  keep: (object: KubeObject) => Kept | undefined,
  onPage?: (count: number) => void,
): Promise<Kept[]> {
  const first = `${rootOf(apiVersion)}/${plural}?limit=${kind === "ConfigMap" ? CONFIG_MAP_PAGE_SIZE : PAGE_SIZE}`;
  for (let restarts = 0; ; restarts++) {
    const kept: Kept[] = [];
    const tokens = new Set<string>();
    try {
      for (let path = first; ; ) {
        const { items, metadata } = await read(get, path, pageSchema);
        for (const item of items ?? []) {
          const value = keep({ ...item, apiVersion, kind } as KubeObject);
          if (value !== undefined) kept.push(value);
        }
        onPage?.(kept.length);
        if (!metadata.continue) return kept;
        if (tokens.has(metadata.continue)) throw new RequestFailure("the pages of the reply go round in a circle");
        tokens.add(metadata.continue);
        path = `${first}&continue=${encodeURIComponent(metadata.continue)}`;
      }
    } catch (error) {
      if (!(error instanceof RequestFailure && error.status === GONE && tokens.size > 0)) throw error;
      if (restarts === MOST_RESTARTS)
        throw new RequestFailure(`the list expired ${restarts + 1} times before its last page`, { status: GONE });
    }
  }
}
