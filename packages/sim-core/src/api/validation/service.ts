// The API server's rules for a Service. One without ports passes, since a snapshot and a sketch have none.
import { valueAt } from "../../support/json.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { duplicate, type Errors, eachOf, invalid, notAllowed, oneOf, required } from "./field-errors.ts";
import { DNS_LABEL, inSyntax, labelErrors } from "./names.ts";
import { PROTOCOLS, portErrors } from "./ports.ts";

interface ServicePort {
  name?: string;
  port?: number;
  protocol?: string;
  targetPort?: number | string;
  nodePort?: number;
}

interface ServiceSpec {
  type?: string;
  clusterIP?: string;
  selector?: Record<string, string>;
  ports?: ServicePort[];
}

const specOf = (service: KubeObject | undefined) => (valueAt(service, ["spec"]) ?? {}) as ServiceSpec;

function servicePortErrors(spec: ServiceSpec, old: KubeObject | undefined): Errors {
  const ports = spec.ports ?? [];
  return eachOf(["spec", "ports"], spec.ports, function* (at, item) {
    const { name, port = 0, targetPort, nodePort } = item;
    const protocol = item.protocol || "TCP";
    const earlier = ports.slice(0, ports.indexOf(item));
    if (name) yield* inSyntax([...at, "name"], name, DNS_LABEL);
    else if (ports.length > 1) yield required([...at, "name"]);
    if (name && earlier.some((other) => other.name === name)) yield duplicate([...at, "name"], name);
    yield* portErrors([...at, "port"], port);
    yield* oneOf([...at, "protocol"], protocol, PROTOCOLS);
    if (targetPort) yield* portErrors([...at, "targetPort"], targetPort);
    // An update to this type drops the node ports that were there.
    if (nodePort && !old && (spec.type || "ClusterIP") === "ClusterIP")
      yield notAllowed([...at, "nodePort"], "may not be used when `type` is 'ClusterIP'");
    if (earlier.some((other) => other.port === port && (other.protocol || "TCP") === protocol))
      yield duplicate(at, { Name: "", Protocol: protocol, AppProtocol: null, Port: port, TargetPort: 0, NodePort: 0 });
  });
}

/** The server gave an address to one that was written without. A snapshot's has no ports, and may be headless. */
function changesAddress({ clusterIP }: ServiceSpec, old: ServiceSpec): boolean {
  if (old.clusterIP) return Boolean(clusterIP) && clusterIP !== old.clusterIP;
  return clusterIP === "None" && old.ports !== undefined && old.type !== "ExternalName";
}

export function* serviceErrors(service: KubeObject, old?: KubeObject): Errors {
  const spec = specOf(service);
  const { type, clusterIP, selector } = spec;
  const address = ["spec", "clusterIPs", 0];
  if (changesAddress(spec, specOf(old))) yield invalid(address, [clusterIP], "may not change once set");
  if (clusterIP === "None" && (type === "LoadBalancer" || type === "NodePort"))
    yield invalid(address, clusterIP, `may not be set to 'None' for ${type} services`);
  yield* servicePortErrors(spec, old);
  yield* labelErrors(["spec", "selector"], selector);
  yield* oneOf(["spec", "type"], type || undefined, ["ClusterIP", "ExternalName", "LoadBalancer", "NodePort"]);
}
