// The API server's rules for the parts of a container that no pod's place depends on, and that people often get wrong.
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, valueAt } from "../../support/json.ts";
import type { Container } from "../shapes/pod.ts";
import { type Errors, eachOf, invalid, notAllowed, oneOf } from "./field-errors.ts";

export const PROBES = ["livenessProbe", "readinessProbe", "startupProbe"];
const LONGEST_PORT_NAME = 15;

export const handlersOf = (probe: unknown): string[] =>
  ["exec", "httpGet", "tcpSocket", "grpc"].filter((handler) => valueAt(probe, [handler]));

export function* detailErrors(path: FieldPath, container: Container): Errors {
  const field = <Value>(name: string) => valueAt(container, [name]) as Value | undefined;
  yield* eachOf([...path, "ports"], field<{ name?: string }[]>("ports"), (at, { name = "" }) =>
    name.length > LONGEST_PORT_NAME
      ? [invalid([...at, "name"], name, `must be no more than ${LONGEST_PORT_NAME} characters`)]
      : [],
  );
  yield* eachOf([...path, "env"], field<unknown[]>("env"), (at, variable) =>
    isMap(variable) && variable.value && variable.valueFrom
      ? [invalid([...at, "valueFrom"], "", "may not be specified when `value` is not empty")]
      : [],
  );
  yield* oneOf([...path, "imagePullPolicy"], field("imagePullPolicy"), ["Always", "IfNotPresent", "Never"]);
  for (const probe of PROBES) {
    for (const extra of handlersOf(field(probe)).slice(1))
      yield notAllowed([...path, probe, extra], "may not specify more than 1 handler type");
  }
}
