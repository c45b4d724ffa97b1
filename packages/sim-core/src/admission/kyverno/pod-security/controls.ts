// The Pod Security Standards of Kubernetes 1.34, as a table of fields and what each may hold.
import {
  BASELINE_CAPABILITIES,
  CONFINED_PROFILES,
  HOST_FIELDS,
  SAFE_SYSCTLS,
  SELINUX_TYPES,
} from "../../security-lists.ts";
import { textOf } from "../values.ts";

export interface Restriction {
  /** As `controlName` spells it. */
  control: string;
  reason: string;
  /** From the pod, or from each container when it starts with a dot. `*` stands for each entry of a list. */
  field: string;
  /** Is also asked about a field that is absent. `inherited` is the pod's value of a container's field. */
  allows(value: unknown, inherited: unknown): boolean;
  /** Pod Security Standards 1.x has it from this minor version on. */
  since?: number;
  linuxOnly?: boolean;
}

const unset = (value: unknown) => !value;
const unsetOr =
  (...allowed: string[]) =>
  (value: unknown) =>
    !value || allowed.includes(textOf(value));
const absent = (value: unknown) => value === undefined;

const restrict = (
  control: string,
  reason: string,
  fields: string[],
  allows: Restriction["allows"],
  more?: Partial<Restriction>,
) => fields.map((field): Restriction => ({ control, reason, field, allows, ...more }));

const atBothLevels = (field: string) => [`spec.securityContext.${field}`, `.securityContext.${field}`];

const OTHER_VOLUMES =
  `hostPath gcePersistentDisk awsElasticBlockStore gitRepo nfs iscsi glusterfs rbd flexVolume cinder cephfs flocker fc
  azureFile vsphereVolume quobyte azureDisk photonPersistentDisk portworxVolume scaleIO storageos`.split(/\s+/);
const isConfined = unsetOr(...CONFINED_PROFILES);

export const BASELINE: Restriction[] = [
  ...restrict("AppArmor", "forbidden AppArmor profile", atBothLevels("appArmorProfile.type"), isConfined),
  ...restrict(
    "Capabilities",
    "non-default capabilities",
    [".securityContext.capabilities.add.*"],
    unsetOr(...BASELINE_CAPABILITIES),
  ),
  ...restrict("Host Namespaces", "host namespaces", ["spec.hostNetwork", "spec.hostPID", "spec.hostIPC"], unset),
  ...restrict("HostPath Volumes", "hostPath volumes", ["spec.volumes.*.hostPath"], absent),
  ...restrict("Host Ports", "hostPort", [".ports.*.hostPort"], unset),
  ...restrict(
    "Host Probes / Lifecycle Hooks",
    "probe or lifecycle host",
    HOST_FIELDS.map((field) => `.${field}`),
    unset,
    { since: 34 },
  ),
  ...restrict("Privileged Containers", "privileged", [".securityContext.privileged"], unset),
  ...restrict("/proc Mount Type", "procMount", [".securityContext.procMount"], unsetOr("Default")),
  ...restrict("SELinux", "seLinuxOptions", atBothLevels("seLinuxOptions.type"), unsetOr(...SELINUX_TYPES)),
  ...restrict(
    "SELinux",
    "seLinuxOptions",
    ["user", "role"].flatMap((part) => atBothLevels(`seLinuxOptions.${part}`)),
    unset,
  ),
  ...restrict("Seccomp", "seccompProfile", atBothLevels("seccompProfile.type"), isConfined),
  ...restrict("Sysctls", "forbidden sysctls", ["spec.securityContext.sysctls.*.name"], unsetOr(...SAFE_SYSCTLS)),
  ...restrict("HostProcess", "hostProcess", atBothLevels("windowsOptions.hostProcess"), unset),
];

/** On top of the baseline. */
export const RESTRICTED: Restriction[] = [
  ...restrict(
    "Privilege Escalation",
    "allowPrivilegeEscalation != false",
    [".securityContext.allowPrivilegeEscalation"],
    (value) => value === false,
    { since: 8, linuxOnly: true },
  ),
  ...restrict(
    "Capabilities",
    "unrestricted capabilities",
    [".securityContext.capabilities.drop"],
    (value) => Array.isArray(value) && value.includes("ALL"),
    { since: 22, linuxOnly: true },
  ),
  ...restrict(
    "Capabilities",
    "unrestricted capabilities",
    [".securityContext.capabilities.add.*"],
    unsetOr("NET_BIND_SERVICE"),
    { since: 22, linuxOnly: true },
  ),
  ...restrict(
    "Volume Types",
    "restricted volume types",
    OTHER_VOLUMES.map((type) => `spec.volumes.*.${type}`),
    absent,
  ),
  ...restrict(
    "Running as Non-root",
    "runAsNonRoot != true",
    ["spec.securityContext.runAsNonRoot"],
    (value) => value !== false,
  ),
  ...restrict(
    "Running as Non-root",
    "runAsNonRoot != true",
    [".securityContext.runAsNonRoot"],
    (value, inherited) => (value ?? inherited !== undefined) === true,
  ),
  ...restrict("Running as Non-root user", "runAsUser=0", atBothLevels("runAsUser"), (value) => value !== 0, {
    since: 23,
  }),
  ...restrict(
    "Seccomp",
    "seccompProfile",
    [".securityContext.seccompProfile.type"],
    (value, inherited) => (value ?? inherited) !== undefined,
    { since: 19, linuxOnly: true },
  ),
];
