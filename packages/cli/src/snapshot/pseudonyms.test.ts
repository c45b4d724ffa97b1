import { expect, it } from "vitest";
import { pseudonyms } from "./pseudonyms.ts";

const { name, key } = pseudonyms();

it("keeps what Kubernetes derives from a name", () => {
  expect(name("data-ledger-12")).toBe(`${name("data")}-${name("ledger")}-12`);
  expect(name("acme.rbd.csi.ceph.com")).toBe(`${name("acme")}.rbd.csi.ceph.com`);
  expect(key("node-role.kubernetes.io/acme")).toBe(`node-role.kubernetes.io/${name("acme")}`);
});

it.each(["kube-system", "system-node-critical", "default-scheduler", "ebs.csi.aws.com", "true", "42"])(
  "keeps %s",
  (text) => {
    expect(name(text)).toBe(text);
  },
);

it.each([
  "topology.kubernetes.io/zone",
  "node-role.kubernetes.io/control-plane",
  "pod-template-hash",
  "nvidia.com/gpu",
])("keeps the key %s", (text) => expect(key(text)).toBe(text));

it.each([
  [name, "ip-10-20-30-40.ec2.internal", /10-20|internal/],
  [name, "123456789012.dkr.ecr.amazonaws.com/acme:latest", /123456789012|acme/],
  [name, "10.20.30.40:5000/shop", /10\.20|shop/],
  [key, "acme.node-restriction.kubernetes.io/payroll", /acme|payroll/],
  [key, "container.apparmor.security.beta.kubernetes.io/payroll", /payroll/],
  [key, "acme.com/team", /acme|team/],
])("hides what identifies, case %#", (rename, text, telling) => expect(rename(text)).not.toMatch(telling));

it("never gives two words one pseudonym, even when those of their length run out", () => {
  const words = Array.from({ length: 20_000 }, (_, index) => (index + 36 ** 2 * 10).toString(36));
  expect(new Set(words.map(pseudonyms().name)).size).toBe(words.length);
});
