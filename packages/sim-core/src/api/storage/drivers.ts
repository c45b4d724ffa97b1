// What is known of common provisioners, for inputs that have no CSINode or CSIDriver objects to say it.

interface DriverTraits {
  /** From where one of its volumes can be used. */
  reach: "node" | "zone" | "cluster";
  attaches: boolean;
}

const IN_TREE_SUCCESSORS = new Map([
  ["kubernetes.io/aws-ebs", "ebs.csi.aws.com"],
  ["kubernetes.io/gce-pd", "pd.csi.storage.gke.io"],
  ["kubernetes.io/azure-disk", "disk.csi.azure.com"],
  ["kubernetes.io/azure-file", "file.csi.azure.com"],
  ["kubernetes.io/cinder", "cinder.csi.openstack.org"],
]);

export const NO_PROVISIONER = "kubernetes.io/no-provisioner";

const KNOWN: [name: RegExp, traits: DriverTraits][] = [
  [
    /^(ebs\.csi\.(eks\.amazonaws|aws)\.com|pd\.csi\.storage\.gke\.io|disk\.csi\.azure\.com|cinder\.csi\.openstack\.org|csi\.hetzner\.cloud)$/,
    { reach: "zone", attaches: true },
  ],
  [/^driver\.longhorn\.io$|(^|\.)rbd\.csi\.ceph\.com$/, { reach: "cluster", attaches: true }],
  [
    /^(efs\.csi\.aws\.com|filestore\.csi\.storage\.gke\.io|file\.csi\.azure\.com|(nfs|smb)\.csi\.k8s\.io)$|(^|\.)cephfs\.csi\.ceph\.com$/,
    { reach: "cluster", attaches: false },
  ],
  [
    /^(kubernetes\.io\/no-provisioner|rancher\.io\/local-path|openebs\.io\/local|(local|zfs)\.csi\.openebs\.io|topolvm\.io|hostpath\.csi\.k8s\.io)$/,
    { reach: "node", attaches: false },
  ],
];

/** The CSI driver that does a provisioner's work. */
export const driverOf = (provisioner: string): string => IN_TREE_SUCCESSORS.get(provisioner) ?? provisioner;

export const driverTraits = (driver: string): DriverTraits | undefined =>
  KNOWN.find(([name]) => name.test(driver))?.[1];
