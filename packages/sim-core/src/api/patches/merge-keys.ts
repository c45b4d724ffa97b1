// Which lists of the built-in kinds merge, and by what. Every other list is replaced whole.
import { own } from "../../support/json.ts";

const BY_NAME = ["name"];

const KEYS_BY_FIELD: Record<string, readonly string[]> = {
  containers: BY_NAME,
  initContainers: BY_NAME,
  ephemeralContainers: BY_NAME,
  env: BY_NAME,
  volumes: BY_NAME,
  imagePullSecrets: BY_NAME,
  schedulingGates: BY_NAME,
  resourceClaims: BY_NAME,
  secrets: BY_NAME,
  webhooks: BY_NAME,
  matchConditions: BY_NAME,
  volumeMounts: ["mountPath"],
  volumeDevices: ["devicePath"],
  hostAliases: ["ip"],
  topologySpreadConstraints: ["topologyKey", "whenUnsatisfiable"],
  ownerReferences: ["uid"],
  conditions: ["type"],
  finalizers: [],
  podCIDRs: [],
};

/**
 * The fields that identify an entry; none for a set of scalars; undefined for a list that does not merge.
 * `parent` is the field that holds the list's map, or the list that this map is an entry of.
 */
export function mergeKeysOf(field: string, parent: string): readonly string[] | undefined {
  if (field !== "ports") return own(KEYS_BY_FIELD, field);
  if (/containers$/i.test(parent)) return ["containerPort", "protocol"];
  return parent === "spec" ? ["port", "protocol"] : undefined;
}
