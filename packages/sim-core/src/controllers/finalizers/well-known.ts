// Finalizers whose controllers tidy up outside the cluster's pods and nodes, and then remove them.

/** By the domain before the slash, or the whole name if it has none. Subdomains count. */
const DOMAINS = [
  // Kubernetes and the CSI sidecars.
  "service.kubernetes.io",
  "storage.kubernetes.io",
  "external-provisioner.volume.kubernetes.io",
  "external-attacher",
  "customresourcecleanup.apiextensions.k8s.io",
  // Load balancer controllers.
  "service.k8s.aws",
  "ingress.k8s.aws",
  "elbv2.k8s.aws",
  "gke.networking.io",
  "networking.gke.io",
  "gateway-exists-finalizer.gateway.networking.k8s.io",
  // Others.
  "cert-manager.io",
  "external-secrets.io",
  "finalizers.fluxcd.io",
  "finalizer.keda.sh",
];

export function isWellKnownFinalizer(name: string): boolean {
  const [domain = ""] = name.split("/");
  return name === "kubernetes.io/pv-controller" || DOMAINS.some((known) => `.${domain}`.endsWith(`.${known}`));
}
