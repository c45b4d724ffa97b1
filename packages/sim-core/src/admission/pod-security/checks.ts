// The Pod Security Standards of Kubernetes 1.34, as a table of fields and what each may hold.
import { SAFE_SYSCTLS } from "../../api/pod/sysctls.ts";

/** A field's value, and what else a rule may need to judge it. */
export interface Setting {
  /** Undefined for a field that is absent. */
  value: unknown;
  /** The last key of its path. */
  key: string;
  /** The pod's own value of a container's field. */
  inherited: unknown;
  /** Of the standard's version. */
  minor: number;
}

type Allows = (setting: Setting) => boolean;

export interface Check {
  /** The control's name in the standard. */
  control: string;
  /** By path from the pod, or from each container when it starts with a dot. `*` stands for each entry. */
  fields: Record<string, Allows>;
  /** The minor version of Kubernetes that added it. */
  since?: number;
  linuxOnly?: boolean;
}

const words = (text: string): readonly string[] => text.split(/\s+/);

const DEFAULT_CAPABILITIES = words(
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT",
);
const SAFE_VOLUMES = words(
  "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret",
);
const HOST_FIELDS = words("livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop").flatMap(
  (handler) => [`.${handler}.httpGet.host`, `.${handler}.tcpSocket.host`],
);
/** By the minor version from which they are allowed. */
const SELINUX_TYPES = { 0: words("container_t container_init_t container_kvm_t"), 31: ["container_engine_t"] };

const unset: Allows = ({ value }) => !value;
const unsetOr =
  (allowed: readonly unknown[]): Allows =>
  ({ value }) =>
    !value || allowed.includes(value);
const unsetOrSince =
  (allowed: Record<number, readonly unknown[]>): Allows =>
  ({ value, minor }) =>
    !value || Object.entries(allowed).some(([since, values]) => Number(since) <= minor && values.includes(value));
const confined = unsetOr(["RuntimeDefault", "Localhost"]);

const each = (fields: readonly string[], allows: Allows) => Object.fromEntries(fields.map((field) => [field, allows]));
const atBothLevels = (field: string, allows: Allows) =>
  each([`spec.securityContext.${field}`, `.securityContext.${field}`], allows);

/** By the reason that a refusal gives, in the order in which it gives them. */
export const BASELINE = {
  "forbidden AppArmor profile": { control: "AppArmor", fields: atBothLevels("appArmorProfile.type", confined) },
  "non-default capabilities": {
    control: "Capabilities",
    fields: { ".securityContext.capabilities.add.*": unsetOr(DEFAULT_CAPABILITIES) },
  },
  "host namespaces": {
    control: "Host Namespaces",
    fields: each(["spec.hostNetwork", "spec.hostPID", "spec.hostIPC"], unset),
  },
  "hostPath volumes": { control: "HostPath Volumes", fields: { "spec.volumes.*.hostPath": unset } },
  hostPort: { control: "Host Ports", fields: { ".ports.*.hostPort": unset } },
  "probe or lifecycle host": { control: "Host Probes / Lifecycle Hooks", since: 34, fields: each(HOST_FIELDS, unset) },
  privileged: { control: "Privileged Containers", fields: { ".securityContext.privileged": unset } },
  procMount: { control: "/proc Mount Type", fields: { ".securityContext.procMount": unsetOr(["Default"]) } },
  seLinuxOptions: {
    control: "SELinux",
    fields: {
      ...atBothLevels("seLinuxOptions.type", unsetOrSince(SELINUX_TYPES)),
      ...atBothLevels("seLinuxOptions.user", unset),
      ...atBothLevels("seLinuxOptions.role", unset),
    },
  },
  seccompProfile: { control: "Seccomp", since: 19, fields: atBothLevels("seccompProfile.type", confined) },
  "forbidden sysctls": {
    control: "Sysctls",
    fields: { "spec.securityContext.sysctls.*.name": unsetOrSince(SAFE_SYSCTLS) },
  },
  hostProcess: { control: "HostProcess", fields: atBothLevels("windowsOptions.hostProcess", unset) },
} satisfies Record<string, Check>;

/** On top of the baseline. */
export const RESTRICTED = {
  "allowPrivilegeEscalation != false": {
    control: "Privilege Escalation",
    since: 8,
    linuxOnly: true,
    fields: { ".securityContext.allowPrivilegeEscalation": ({ value }) => value === false },
  },
  "unrestricted capabilities": {
    control: "Capabilities",
    since: 22,
    linuxOnly: true,
    fields: {
      ".securityContext.capabilities.drop": ({ value }) => Array.isArray(value) && value.includes("ALL"),
      ".securityContext.capabilities.add.*": unsetOr(["NET_BIND_SERVICE"]),
    },
  },
  "restricted volume types": {
    control: "Volume Types",
    fields: { "spec.volumes.*.*": ({ key, value }) => !value || SAFE_VOLUMES.includes(key) },
  },
  "runAsNonRoot != true": {
    control: "Running as Non-root",
    fields: {
      "spec.securityContext.runAsNonRoot": ({ value }) => value !== false,
      ".securityContext.runAsNonRoot": ({ value, inherited }) => (value ?? inherited !== undefined) === true,
    },
  },
  "runAsUser=0": {
    control: "Running as Non-root user",
    since: 23,
    fields: atBothLevels("runAsUser", ({ value }) => value !== 0),
  },
  seccompProfile: {
    control: "Seccomp",
    since: 19,
    linuxOnly: true,
    fields: {
      "spec.securityContext.seccompProfile.type": confined,
      ".securityContext.seccompProfile.type": (setting) =>
        confined(setting) && (setting.value ?? setting.inherited) !== undefined,
    },
  },
} satisfies Record<string, Check>;

export type Reason = keyof typeof BASELINE | keyof typeof RESTRICTED;
