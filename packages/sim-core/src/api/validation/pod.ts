// The API server's rules for a pod's spec, as far as it is simulated.
import type { FieldPath } from "../../support/input-error.ts";
import { deepEqual, own, valueAt } from "../../support/json.ts";
import { isPodLevelResource, podRequests } from "../pod/resources.ts";
import { amountOf, exactMillis, quantityOf } from "../quantity.ts";
import type { Container, PodSpec, ResourceRequirements, Volume } from "../shapes/pod.ts";
import { detailErrors } from "./container.ts";
import {
  duplicate,
  type Errors,
  eachOf,
  type FieldError,
  invalid,
  notAllowed,
  notFound,
  oneOf,
  required,
} from "./field-errors.ts";
import { DNS_LABEL, DNS_SUBDOMAIN, inSyntax, labelErrors, labelKey } from "./names.ts";
import { affinityErrors, spreadErrors, tolerationErrors } from "./placement.ts";
import { PROTOCOLS, portErrors } from "./ports.ts";
import { claimUseErrors, podClaimErrors } from "./resource-claims.ts";

const isExtended = (resource: string) => resource.includes("/") && !resource.includes("kubernetes.io/");
const mayOvercommit = (resource: string) => !isExtended(resource) && !resource.startsWith("hugepages-");

function* resourceErrors(path: FieldPath, { requests = {}, limits = {} }: ResourceRequirements = {}): Errors {
  for (const [side, list] of Object.entries({ limits, requests })) {
    for (const [resource, quantity] of Object.entries(list)) {
      const at = [...path, side, resource];
      yield* labelKey(at, resource);
      if (!resource.includes("/") && !isPodLevelResource(resource) && resource !== "ephemeral-storage") {
        yield invalid(at, resource, "must be a standard resource type or fully qualified");
        yield invalid(at, resource, "must be a standard resource for containers");
      }
      const millis = exactMillis(quantity);
      if (millis < 0n) yield invalid(at, quantity, "must be greater than or equal to 0");
      if (isExtended(resource) && millis % 1000n !== 0n) yield invalid(at, quantity, "must be an integer");
    }
  }
  for (const [resource, request] of Object.entries(requests)) {
    const limit = own(limits, resource);
    const at = [...path, "requests"];
    if (limit === undefined) {
      if (!mayOvercommit(resource))
        yield required([...path, "limits"], "Limit must be set for non overcommitable resources");
    } else if (!mayOvercommit(resource) && exactMillis(request) !== exactMillis(limit)) {
      yield invalid(at, request, `must be equal to ${resource} limit of ${limit}`);
    } else if (exactMillis(request) > exactMillis(limit)) {
      yield invalid(at, request, `must be less than or equal to ${resource} limit of ${limit}`);
    }
  }
}

function* containerPortErrors(
  path: FieldPath,
  { containerPort, hostPort, protocol }: NonNullable<Container["ports"]>[number],
): Errors {
  if (!containerPort) yield required([...path, "containerPort"]);
  for (const [field, port] of Object.entries({ containerPort, hostPort })) {
    if (port) yield* portErrors([...path, field], port);
  }
  yield* oneOf([...path, "protocol"], protocol, PROTOCOLS);
}

function* containerErrors(path: FieldPath, spec: PodSpec, claimedVolumes: readonly string[]): Errors {
  if (spec.containers.length === 0) yield required([...path, "containers"]);
  const volumes = new Set([...(spec.volumes ?? []).map(({ name }) => name), ...claimedVolumes]);
  const [names, hostPorts] = [new Set<string>(), new Set<string>()];
  for (const list of ["containers", "initContainers"] as const) {
    yield* eachOf([...path, list], spec[list], function* (at, container) {
      const { name, image, ports, resources, volumeMounts } = container as Container & {
        volumeMounts?: { name: string }[];
      };
      yield* name ? inSyntax([...at, "name"], name, DNS_LABEL) : [required([...at, "name"])];
      if (!image) yield required([...at, "image"]);
      yield* eachOf([...at, "ports"], ports, containerPortErrors);
      yield* eachOf([...at, "volumeMounts"], volumeMounts, (mount, { name }) =>
        volumes.has(name) ? [] : [notFound([...mount, "name"], name ?? "")],
      );
      yield* detailErrors(at, container, list === "initContainers");
      yield* claimUseErrors([...at, "resources", "claims"], container, spec);
      yield* resourceErrors([...at, "resources"], resources);
      if (names.has(name)) yield duplicate([...at, "name"], name);
      names.add(name);
      if (list === "initContainers") hostPorts.clear();
      yield* eachOf([...at, "ports"], ports, function* (port, { containerPort, hostPort, hostIP = "", protocol }) {
        const address = `${protocol}/${hostIP}/${hostPort}`;
        if (hostPort && hostPorts.has(address)) yield duplicate([...port, "hostPort"], address);
        hostPorts.add(address);
        if (spec.hostNetwork && hostPort && hostPort !== containerPort && list === "containers") {
          yield invalid([...port, "hostPort"], hostPort, "must match `containerPort` when `hostNetwork` is true");
        }
      });
    });
  }
}

function* podLevelErrors(path: FieldPath, { resources, containers, initContainers }: PodSpec): Errors {
  if (!resources) return;
  yield* resourceErrors(path, resources);
  const asked = podRequests({ containers, initContainers });
  for (const [resource, request] of Object.entries(resources.requests ?? {})) {
    const total = own(asked, resource) ?? 0;
    if (amountOf(resource, request) >= total) continue;
    const detail = `must be greater than or equal to aggregate container requests of ${quantityOf(resource, total)}`;
    yield invalid([...path, "requests", resource], request, detail);
  }
}

function modeErrors(path: FieldPath, mode: unknown): Errors {
  if (typeof mode !== "number" || (mode >= 0 && mode <= 0o777)) return [];
  return [invalid(path, mode, "must be a number between 0 and 0777 (octal), both inclusive")];
}

function* fileModeErrors(path: FieldPath, volume: Volume): Errors {
  for (const source of ["secret", "configMap", "downwardAPI", "projected"]) {
    yield* modeErrors([...path, source, "defaultMode"], valueAt(volume, [source, "defaultMode"]));
    const items = valueAt(volume, [source, "items"]) as { mode?: number }[] | undefined;
    yield* eachOf([...path, source, "items"], items, (at, { mode }) => modeErrors([...at, "mode"], mode));
  }
}

function* volumeErrors(path: FieldPath, { volumes }: PodSpec): Errors {
  yield* eachOf(path, volumes, function* (at, { name, persistentVolumeClaim }, index) {
    yield* fileModeErrors(at, volumes![index]!);
    if (persistentVolumeClaim && !persistentVolumeClaim.claimName)
      yield required([...at, "persistentVolumeClaim", "claimName"]);
    yield* name ? inSyntax([...at, "name"], name, DNS_LABEL) : [required([...at, "name"])];
    if (volumes!.findIndex((other) => other.name === name) < index) yield duplicate([...at, "name"], name);
  });
}

/** `claimedVolumes` are those that a StatefulSet adds to its template's. */
function* specErrors(path: FieldPath, spec: PodSpec, claimedVolumes: readonly string[]): Errors {
  const at = (field: string) => [...path, field];
  yield* volumeErrors(at("volumes"), spec);
  yield* containerErrors(path, spec, claimedVolumes);
  yield* podClaimErrors(at("resourceClaims"), spec);
  yield* podLevelErrors(at("resources"), spec);
  yield* oneOf(at("restartPolicy"), spec.restartPolicy, ["Always", "OnFailure", "Never"]);
  yield* labelErrors(at("nodeSelector"), spec.nodeSelector);
  yield* affinityErrors(at("affinity"), spec.affinity);
  yield* eachOf(at("schedulingGates"), spec.schedulingGates, (gate, { name = "" }) => labelKey(gate, name));
  yield* spreadErrors(at("topologySpreadConstraints"), spec.topologySpreadConstraints);
  yield* inSyntax(at("nodeName"), spec.nodeName, DNS_SUBDOMAIN);
  if (spec.activeDeadlineSeconds !== undefined && spec.activeDeadlineSeconds < 1) {
    yield invalid(
      at("activeDeadlineSeconds"),
      spec.activeDeadlineSeconds,
      "must be between 1 and 2147483647, inclusive",
    );
  }
  yield* eachOf(at("tolerations"), spec.tolerations, tolerationErrors);
  yield* inSyntax(at("priorityClassName"), spec.priorityClassName, DNS_SUBDOMAIN);
  yield* oneOf(at("preemptionPolicy"), spec.preemptionPolicy, ["PreemptLowerPriority", "Never"]);
}

/** One spec passes through a Deployment, each of its ReplicaSets and their pods. */
const soundSpecs = new WeakSet<PodSpec>();

export function podSpecErrors(path: FieldPath, spec: PodSpec, claimedVolumes: readonly string[] = []): Errors {
  if (soundSpecs.has(spec) && claimedVolumes.length === 0) return [];
  const errors = [...specErrors(path, spec, claimedVolumes)];
  if (errors.length + claimedVolumes.length === 0) soundSpecs.add(spec);
  return errors;
}

const MUTABLE_FIELDS =
  "`spec.containers[*].image`,`spec.initContainers[*].image`,`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations),`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)";

/** The server goes on to print a diff of the two specs, which could hold secrets. */
export function* podUpdateErrors(spec: PodSpec, old: PodSpec): Generator<FieldError> {
  if (spec === old) return;
  for (const list of ["containers", "initContainers"] as const) {
    if (spec[list]?.length === old[list]?.length) continue;
    yield notAllowed(["spec", list], "pod updates may not add or remove containers");
    return;
  }
  const timeless = ({ tolerations = [] }: PodSpec) =>
    tolerations.map((item) => ({ ...item, tolerationSeconds: undefined }));
  if (!timeless(old).every((kept) => timeless(spec).some((item) => deepEqual(item, kept)))) {
    yield notAllowed(["spec", "tolerations"], "existing toleration can not be modified except its tolerationSeconds");
  }
  yield* eachOf(["spec", "schedulingGates"], spec.schedulingGates, (at, { name }) =>
    old.schedulingGates?.some((gate) => gate.name === name)
      ? []
      : [notAllowed([...at, "name"], `only deletion is allowed, but found new scheduling gate '${name}'`)],
  );
  const fixedPart = (given: PodSpec) => {
    const imageless = (containers?: Container[]) =>
      containers?.map((container) => ({ ...container, image: undefined }));
    const { tolerations, schedulingGates, activeDeadlineSeconds, containers, initContainers, ...rest } = given;
    const narrowable = old.schedulingGates && { nodeSelector: undefined, affinity: undefined };
    return { ...rest, ...narrowable, containers: imageless(containers), initContainers: imageless(initContainers) };
  };
  if (!deepEqual(fixedPart(spec), fixedPart(old))) {
    yield notAllowed(["spec"], `pod updates may not change fields other than ${MUTABLE_FIELDS}`);
  }
}
