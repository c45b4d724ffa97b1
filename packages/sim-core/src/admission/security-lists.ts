// What the Pod Security Standards of Kubernetes 1.34 allow, for the API server's plugin and for Kyverno's rule.

const words = (text: string): readonly string[] => text.split(/\s+/);

export const BASELINE_CAPABILITIES = words(
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT",
);
export const SAFE_SYSCTLS = words(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies
  net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start net.ipv4.ip_local_reserved_ports
  net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes
  net.ipv4.tcp_rmem net.ipv4.tcp_wmem`);
export const SELINUX_TYPES = words("container_t container_init_t container_kvm_t container_engine_t");
/** The minor version from which a sysctl or an SELinux type is allowed, if it was not from the start. */
export const ALLOWED_SINCE: Readonly<Record<string, number>> = {
  "net.ipv4.ip_local_reserved_ports": 27,
  "net.ipv4.tcp_keepalive_time": 29,
  "net.ipv4.tcp_fin_timeout": 29,
  "net.ipv4.tcp_keepalive_intvl": 29,
  "net.ipv4.tcp_keepalive_probes": 29,
  container_engine_t: 31,
  "net.ipv4.tcp_rmem": 32,
  "net.ipv4.tcp_wmem": 32,
};
/** Of seccomp and AppArmor. */
export const CONFINED_PROFILES = words("RuntimeDefault Localhost");
/** The fields of a container that must be empty, since the kubelet would connect to what they name. */
export const HOST_FIELDS = words(
  "livenessProbe readinessProbe startupProbe lifecycle.postStart lifecycle.preStop",
).flatMap((handler) => [`${handler}.httpGet.host`, `${handler}.tcpSocket.host`]);

/** Of a standard's version, `v1.29` or `latest`. */
export const minorOf = (version: string): number =>
  Number(/^v1\.(\d+)$/.exec(version)?.[1] ?? Number.POSITIVE_INFINITY);
