import { expect, test } from "vitest";
import { featuresOf } from "../../api/features.ts";
import { pod } from "../../testing/builders.ts";
import { checkPodSecurity } from "../kyverno/pod-security.ts";
import { podSecurity } from "./plugin.ts";

function refusalOf(object, version = "latest", kubernetes = "1.34") {
  const enforce = "pod-security.kubernetes.io/enforce";
  const labels = { [enforce]: "baseline", [`${enforce}-version`]: version };
  const store = { find: () => ({ apiVersion: "v1", kind: "Namespace", metadata: { name: "default", labels } }) };
  return podSecurity.validate({ operation: "CREATE", object }, { store, features: featuresOf(kubernetes) })?.message;
}

test("the plugin and Kyverno's rule each tell the same violations in their own words", () => {
  const web = pod("web", {
    securityContext: { seLinuxOptions: { role: "r" } },
    containers: [{ name: "a", image: "a", securityContext: { seLinuxOptions: { type: "spc_t" } } }],
  });
  expect(refusalOf(web)).toContain(
    'seLinuxOptions (pod and container "a" set forbidden securityContext.seLinuxOptions: type "spc_t"; role may not be set)',
  );
  expect(checkPodSecurity("r", { level: "baseline" }, [], web).message).toContain(
    "(Forbidden reason: seLinuxOptions, field error list: [spec.containers[0].securityContext.seLinuxOptions.type: Forbidden, spec.securityContext.seLinuxOptions.role: Forbidden])",
  );
});

test.each([
  ["v1.31", true],
  ["v1.32", false],
])("both allow a sysctl only from the version that made it safe: %s", (version, isRefused) => {
  const web = pod("web", { securityContext: { sysctls: [{ name: "net.ipv4.tcp_rmem", value: "1" }] } });
  expect(refusalOf(web, version) !== undefined).toBe(isRefused);
  expect(checkPodSecurity("r", { level: "baseline", version }, [], web).result).toBe(isRefused ? "fail" : "pass");
});

test.each([
  ["net.ipv4.tcp_rmem", "1.31", "1.32"],
  ["net.ipv4.tcp_notsent_lowat", "1.36", "1.37"],
])("a server knows no standard later than its own: %s", (name, refusing, allowing) => {
  const web = pod("web", { securityContext: { sysctls: [{ name, value: "1" }] } });
  for (const version of ["latest", "v1.40"]) {
    expect(refusalOf(web, version, refusing)).toContain(`"baseline:${version}": forbidden sysctls (${name})`);
    expect(refusalOf(web, version, allowing)).toBeUndefined();
  }
});
