// The API server's rules for the parts of a container that no pod's place depends on, and that people often get wrong.
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, valueAt } from "../../support/json.ts";
import type { Container } from "../shapes/pod.ts";
import { duplicate, type Errors, eachOf, invalid, notAllowed, notNegative, oneOf } from "./field-errors.ts";
import { portErrors } from "./ports.ts";

export const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];
const PROBE_COUNTS = ["initialDelaySeconds", "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold"];

interface Mount {
  mountPath?: string;
  subPath?: string;
  mountPropagation?: string;
}

const fieldOf = <Value>(object: unknown, ...path: string[]) => valueAt(object, path) as Value | undefined;

export const handlersOf = (probe: unknown): string[] =>
  ["exec", "httpGet", "tcpSocket", "grpc"].filter((handler) => valueAt(probe, [handler]));

/** Of a probe or a lifecycle hook. */
function* handlerErrors(path: FieldPath, action: unknown): Errors {
  const [handler, ...extras] = handlersOf(action);
  if (handler && handler !== "exec")
    yield* portErrors([...path, handler, "port"], fieldOf<number | string>(action, handler, "port") ?? 0);
  yield* oneOf([...path, "httpGet", "scheme"], fieldOf(action, "httpGet", "scheme"), ["HTTP", "HTTPS"]);
  for (const extra of extras) yield notAllowed([...path, extra], "may not specify more than 1 handler type");
}

function* probeErrors(path: FieldPath, container: Container): Errors {
  for (const name of PROBES) {
    const probe = fieldOf(container, name);
    if (!probe) continue;
    yield* handlerErrors([...path, name], probe);
    for (const count of PROBE_COUNTS) yield* notNegative([...path, name, count], fieldOf(probe, count));
    const successes = fieldOf<number>(probe, "successThreshold") ?? 1;
    if (name !== "readinessProbe" && successes !== 1)
      yield invalid([...path, name, "successThreshold"], successes, "must be 1");
  }
  for (const [hook, action] of Object.entries(container.lifecycle ?? {}))
    yield* handlerErrors([...path, "lifecycle", hook], action);
}

function mountErrors(path: FieldPath, container: Container): Errors {
  const mounts = fieldOf<Mount[]>(container, "volumeMounts");
  return eachOf(path, mounts, function* (at, { mountPath, subPath, mountPropagation }, index) {
    if (mountPath && mounts!.findIndex((other) => other.mountPath === mountPath) < index)
      yield invalid([...at, "mountPath"], mountPath, "must be unique");
    if (subPath?.startsWith("/")) yield invalid([...path, "subPath"], subPath, "must be a relative path");
    if (mountPropagation === "Bidirectional" && !fieldOf(container, "securityContext", "privileged")) {
      const detail = "Bidirectional mount propagation is available only to privileged containers";
      yield notAllowed([...path, "mountPropagation"], detail);
    }
  });
}

export function* detailErrors(path: FieldPath, container: Container, isInit: boolean): Errors {
  const ports = fieldOf<{ name?: string }[]>(container, "ports");
  yield* eachOf([...path, "ports"], ports, function* (at, { name }, index) {
    if (!name) return;
    yield* portErrors([...at, "name"], name);
    if (ports!.findIndex((other) => other.name === name) < index) yield duplicate([...at, "name"], name);
  });
  yield* eachOf([...path, "env"], container.env, (at, variable) =>
    isMap(variable) && variable.value && variable.valueFrom
      ? [invalid([...at, "valueFrom"], "", "may not be specified when `value` is not empty")]
      : [],
  );
  yield* mountErrors([...path, "volumeMounts"], container);
  yield* oneOf([...path, "imagePullPolicy"], fieldOf(container, "imagePullPolicy"), [
    "Always",
    "IfNotPresent",
    "Never",
  ]);
  if (!isInit || container.restartPolicy === "Always") return yield* probeErrors(path, container);
  for (const field of ["lifecycle", ...PROBES].filter((name) => fieldOf(container, name)))
    yield notAllowed([...path, field], "may not be set for init containers without restartPolicy=Always");
}
