// The controls of the baseline and restricted standards, each with the API server's words for a breach.

import type { Container, Pod, PodSpec } from "../../api/shapes/pod.ts";
import { APP_ARMOR_ANNOTATION } from "../../api/well-known.ts";
import { own, valueAt } from "../../support/json.ts";
import {
  ALLOWED_SINCE,
  BASELINE_CAPABILITIES,
  CONFINED_PROFILES,
  HOST_FIELDS,
  minorOf,
  SAFE_SYSCTLS,
  SELINUX_TYPES,
} from "../security-lists.ts";

interface SecurityContext {
  privileged?: boolean;
  allowPrivilegeEscalation?: boolean;
  capabilities?: { add?: string[]; drop?: string[] };
  procMount?: string;
  runAsNonRoot?: boolean;
  runAsUser?: number;
  seccompProfile?: { type?: string };
  appArmorProfile?: { type?: string };
  seLinuxOptions?: { type?: string; user?: string; role?: string };
  windowsOptions?: { hostProcess?: boolean };
  sysctls?: { name: string }[];
}

type Secured = Container & { securityContext?: SecurityContext };

interface Subject {
  spec: PodSpec & { securityContext?: SecurityContext; hostPID?: boolean; hostIPC?: boolean; os?: { name?: string } };
  containers: Secured[];
  annotations: Readonly<Record<string, string>>;
  /** Of the standard's version. */
  minor: number;
}

/** Gives the details of a breach. */
type Control = (subject: Subject) => string | undefined;

const RESTRICTED_VOLUMES = new Set(
  "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret".split(" "),
);

const quoted = (items: readonly unknown[]) => items.map((item) => `"${item}"`).join(", ");
const sortedSet = (items: readonly unknown[]) => [...new Set(items.map(String))].sort();
const plural = (noun: string, items: readonly unknown[]) => (items.length === 1 ? noun : `${noun}s`);
const named = (noun: string, items: readonly { name: string }[]) =>
  `${plural(noun, items)} ${quoted(items.map(({ name }) => name))}`;
const uses = (items: readonly unknown[]) => (items.length === 1 ? "uses" : "use");
const unless = (items: readonly unknown[], breach: string) => (items.length > 0 ? breach : undefined);
const either = (parts: readonly (string | undefined)[], separator: string) =>
  parts.filter(Boolean).join(separator) || undefined;

function containersThat({ containers }: Subject, isWrong: (context: SecurityContext) => unknown, must: string) {
  const wrong = containers.filter(({ securityContext = {} }) => isWrong(securityContext));
  return unless(wrong, `${named("container", wrong)} ${must}`);
}

/** For what can be set on the pod as well as on its containers. `wrongIn` gives the offending value. */
function settersOf(
  { spec, containers }: Subject,
  wrongIn: (context: SecurityContext) => unknown,
  must: (values: string[]) => string,
) {
  const ofPod = wrongIn(spec.securityContext ?? {});
  const wrong = containers.filter(({ securityContext = {} }) => wrongIn(securityContext));
  const who = either([ofPod ? "pod" : undefined, unless(wrong, named("container", wrong))], " and ");
  const values = [ofPod, ...wrong.map(({ securityContext = {} }) => wrongIn(securityContext))].filter(Boolean);
  return who && `${who} ${must(sortedSet(values))}`;
}

function addedCapabilities(subject: Subject, isAllowed: (capability: string) => boolean) {
  const addedIn = (context?: SecurityContext) => context?.capabilities?.add?.filter((added) => !isAllowed(added)) ?? [];
  const all = sortedSet(subject.containers.flatMap(({ securityContext }) => addedIn(securityContext)));
  return containersThat(
    subject,
    (context) => addedIn(context).length,
    `must not include ${quoted(all)} in securityContext.capabilities.add`,
  );
}

const unconfined = (profile?: { type?: string }) =>
  profile && !CONFINED_PROFILES.includes(profile.type ?? "") ? profile.type : undefined;

const seccompSetters: Control = (subject) =>
  settersOf(
    subject,
    ({ seccompProfile }) => unconfined(seccompProfile),
    (types) => `must not set securityContext.seccompProfile.type to ${quoted(types)}`,
  );

function unsetAnywhere(subject: Subject, field: keyof SecurityContext, must: string) {
  const unset = subject.spec.securityContext?.[field]
    ? undefined
    : containersThat(subject, (context) => !context[field], must);
  return unset && `pod or ${unset}`;
}

const isAllowedIn = (allowed: readonly string[], name: string, { minor }: Subject) =>
  allowed.includes(name) && (own(ALLOWED_SINCE, name) ?? 0) <= minor;

/** The control's name depends on how many values it quotes. */
function appArmorBreach({ spec, containers, annotations }: Subject, isCount: (count: number) => boolean) {
  const annotated = Object.entries(annotations)
    .filter(
      ([key, value]) => key.startsWith(APP_ARMOR_ANNOTATION) && !/^(?:runtime\/default$|localhost\/|$)/.test(value),
    )
    .map(([key, value]) => `${key}="${value}"`)
    .sort();
  // The API server copies a container's annotation to its field.
  const typeOf = ({ name, securityContext }: Secured) =>
    unconfined(securityContext?.appArmorProfile) ??
    (annotations[APP_ARMOR_ANNOTATION + name] === "unconfined" && !ofPod ? "Unconfined" : undefined);
  const ofPod = unconfined(spec.securityContext?.appArmorProfile);
  const wrong = containers.filter(typeOf);
  const values = [...sortedSet([ofPod, ...wrong.map(typeOf)].filter(Boolean)), ...annotated];
  const setters = [
    ofPod && "pod",
    unless(wrong, named("container", wrong)),
    unless(annotated, plural("annotation", annotated)),
  ];
  if (!isCount(values.length)) return undefined;
  return `${either(setters, " and ")} must not set AppArmor profile type to ${quoted(values)}`;
}

const BASELINE: Record<string, Control> = {
  "forbidden AppArmor profile": (subject) => appArmorBreach(subject, (count) => count === 1),
  "forbidden AppArmor profiles": (subject) => appArmorBreach(subject, (count) => count > 1),
  "non-default capabilities": (subject) =>
    addedCapabilities(subject, (capability) => BASELINE_CAPABILITIES.includes(capability)),
  "host namespaces": ({ spec }) =>
    either(
      (["hostNetwork", "hostPID", "hostIPC"] as const).map((field) => (spec[field] ? `${field}=true` : undefined)),
      ", ",
    ),
  "hostPath volumes": ({ spec }) => {
    const volumes = spec.volumes?.filter(({ hostPath }) => hostPath) ?? [];
    return unless(volumes, named("volume", volumes));
  },
  hostPort: ({ containers }) => {
    const portsOf = ({ ports = [] }: Container) => ports.flatMap(({ hostPort }) => hostPort ?? []);
    const [wrong, ports] = [
      containers.filter((container) => portsOf(container).length > 0),
      sortedSet(containers.flatMap(portsOf)),
    ];
    return unless(
      wrong,
      `${named("container", wrong)} ${uses(wrong)} ${plural("hostPort", ports)} ${ports.join(", ")}`,
    );
  },
  "probe or lifecycle host": ({ containers }) => {
    const hostsOf = (container: Container) =>
      HOST_FIELDS.flatMap((field) => valueAt(container, field.split(".")) || []);
    const wrong = containers.filter((container) => hostsOf(container).length > 0);
    const hosts = sortedSet(wrong.flatMap(hostsOf));
    return unless(
      wrong,
      `${named("container", wrong)} ${uses(wrong)} ${plural("probe or lifecycle host", hosts)} ${quoted(hosts)}`,
    );
  },
  privileged: (subject) =>
    containersThat(subject, ({ privileged }) => privileged, "must not set securityContext.privileged=true"),
  procMount: (subject) =>
    containersThat(
      subject,
      ({ procMount }) => procMount === "Unmasked",
      'must not set securityContext.procMount to "Unmasked"',
    ),
  seLinuxOptions: (subject) =>
    settersOf(
      subject,
      ({ seLinuxOptions: { type, user, role } = {} }) =>
        either(
          [
            type && !isAllowedIn(SELINUX_TYPES, type, subject) ? `type "${type}"` : undefined,
            user && "user may not be set",
            role && "role may not be set",
          ],
          "; ",
        ),
      (faults) => `set forbidden securityContext.seLinuxOptions: ${faults.join("; ")}`,
    ),
  seccompProfile: seccompSetters,
  "forbidden sysctls": (subject) =>
    either(
      subject.spec.securityContext?.sysctls?.map(({ name }) =>
        isAllowedIn(SAFE_SYSCTLS, name, subject) ? undefined : name,
      ) ?? [],
      ", ",
    ),
  hostProcess: (subject) =>
    settersOf(
      subject,
      ({ windowsOptions }) => windowsOptions?.hostProcess,
      () => "must not set securityContext.windowsOptions.hostProcess=true",
    ),
};

const RESTRICTED: Record<string, Control> = {
  "allowPrivilegeEscalation != false": (subject) =>
    containersThat(
      subject,
      (context) => context.allowPrivilegeEscalation !== false,
      "must set securityContext.allowPrivilegeEscalation=false",
    ),
  "unrestricted capabilities": (subject) => {
    const kept = containersThat(
      subject,
      ({ capabilities }) => !capabilities?.drop?.includes("ALL"),
      'must set securityContext.capabilities.drop=["ALL"]',
    );
    return either([kept, addedCapabilities(subject, (capability) => capability === "NET_BIND_SERVICE")], "; ");
  },
  "restricted volume types": ({ spec: { volumes = [] } }) => {
    const typesOf = (volume: object) => Object.keys(volume).filter((key) => !RESTRICTED_VOLUMES.has(key));
    const [wrong, types] = [
      volumes.filter((volume) => typesOf(volume).length > 0),
      sortedSet(volumes.flatMap(typesOf)),
    ];
    return unless(
      wrong,
      `${named("volume", wrong)} ${uses(wrong)} ${plural("restricted volume type", types)} ${quoted(types)}`,
    );
  },
  "runAsNonRoot != true": (subject) =>
    settersOf(
      subject,
      ({ runAsNonRoot }) => runAsNonRoot === false,
      () => "must not set securityContext.runAsNonRoot=false",
    ) ?? unsetAnywhere(subject, "runAsNonRoot", "must set securityContext.runAsNonRoot=true"),
  "runAsUser=0": (subject) =>
    settersOf(
      subject,
      ({ runAsUser }) => runAsUser === 0,
      () => "must not set runAsUser=0",
    ),
  seccompProfile: (subject) =>
    seccompSetters(subject) ??
    unsetAnywhere(
      subject,
      "seccompProfile",
      'must set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"',
    ),
};

/** The minor version of Kubernetes that added a control. */
const SINCE: Record<string, number> = {
  "probe or lifecycle host": 34,
  "allowPrivilegeEscalation != false": 8,
  "unrestricted capabilities": 22,
  "runAsUser=0": 23,
  seccompProfile: 19,
};
/** Baseline controls, each with the stricter one that takes its place. */
const SUPERSEDED_BY: Record<string, string> = {
  "non-default capabilities": "unrestricted capabilities",
  "hostPath volumes": "restricted volume types",
  seccompProfile: "seccompProfile",
};
const LINUX_ONLY = ["allowPrivilegeEscalation != false", "unrestricted capabilities", "seccompProfile"];

export function violationsOf({ metadata, spec }: Pod, level: "baseline" | "restricted", version: string): string[] {
  const minor = minorOf(version);
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const subject: Subject = { spec, containers, annotations: metadata.annotations ?? {}, minor };
  const inForce = (controls: Record<string, Control>) =>
    Object.entries(controls).filter(([name]) => (SINCE[name] ?? 0) <= minor);
  const stricter = level === "restricted" ? inForce(RESTRICTED) : [];
  const controls = [
    ...inForce(BASELINE).filter(([name]) => !stricter.some(([other]) => other === SUPERSEDED_BY[name])),
    ...stricter.filter(([name]) => subject.spec.os?.name !== "windows" || !LINUX_ONLY.includes(name)),
  ];
  return controls.flatMap(([name, control]) => {
    const details = control(subject);
    return details ? `${name} (${details})` : [];
  });
}
