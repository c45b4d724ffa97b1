import { expect, test } from "vitest";
import { noticesOf } from "../engine/notices.ts";
import { pod, workload } from "../testing/builders.ts";
import { checks, kyverno } from "./cel/testing/policies.ts";
import { clusterOf, policy } from "./testing/cluster.ts";

const containers = (image) => ({ containers: [{ name: "main", image }] });

async function noticesAfter(given, ...objects) {
  const { world, create } = await clusterOf([given]);
  for (const object of objects) expect(create(object).message).toBeUndefined();
  return [...new Set(noticesOf(world).map(({ id }) => id))];
}

function podAndWorkload(image) {
  const web = workload("Deployment", "web");
  const template = { ...web.spec.template, spec: containers(image) };
  return [
    { ...pod("web"), spec: containers(image) },
    { ...web, spec: { ...web.spec, template } },
  ];
}

const signed = checks("images.containers.all(image, verifyImageSignatures(image, [attestors.ci]) > 0)");
const ours = [{ glob: "ghcr.io/shop/*" }, { expression: "ref.endsWith(':signed')" }];

test.each([
  [{ matchImageReferences: ours }, "nginx:1", []],
  [{ matchImageReferences: ours }, "ghcr-io/shop/web:1", []],
  [{ matchImageReferences: ours }, "ghcr.io/shop/team/web:1", ["policy/rule"]],
  [{ matchImageReferences: ours }, "nginx:signed", ["policy/rule"]],
  [{ matchImageReferences: [{ glob: "{nginx,redis}:*" }] }, "nginx:1", ["policy/rule"]],
  [{ matchImageReferences: ours, images: [{ name: "more", expression: "['a:signed']" }] }, "nginx:1", ["policy/rule"]],
  [{}, "nginx:1", ["policy/rule"]],
])("an ImageValidatingPolicy with %j, for %s", async (spec, image, ids) => {
  expect(
    await noticesAfter(kyverno("ImageValidatingPolicy", { ...signed, ...spec }), ...podAndWorkload(image)),
  ).toEqual(ids);
});

test("an ImageValidatingPolicy that selects no image still runs its validations", async () => {
  const spec = { matchImageReferences: ours, ...checks("images.containers.size() > 0") };
  const { create } = await clusterOf([kyverno("ImageValidatingPolicy", spec)]);
  expect(create(pod("web")).message).toContain("Policy rule failed");
});

const verifyImages = [{ imageReferences: ["ghcr.io/shop/*"] }];

test.each(["verify", "cronjob-images", "a".repeat(60)])("the verifyImages rule %s has one id", async (name) => {
  const verifying = policy("signed", { name, verifyImages });
  expect(await noticesAfter(verifying, ...podAndWorkload("nginx:1"))).toEqual([]);
  expect(await noticesAfter(verifying, ...podAndWorkload("ghcr.io/shop/web:1"))).toEqual([`policy/signed/${name}`]);
});

test.each([
  [{ path: "/spec/steps/*/image" }, "ghcr.io/shop/web:1", 1],
  [{ path: "/spec/steps/*", value: "image" }, "ghcr.io/shop/web:1", 1],
  [{ path: "/spec/steps/*/image", jmesPath: "trim_prefix(@, 'oci://')" }, "oci://ghcr.io/shop/web:1", 1],
  [{ path: "/spec/steps/*/image" }, "nginx:1", 0],
])("the extractor %j finds %s", async (extractor, image, count) => {
  const verifying = policy("signed", { verifyImages, imageExtractors: { Task: [extractor] } }, { kinds: ["Task"] });
  const task = {
    apiVersion: "tekton.dev/v1",
    kind: "Task",
    metadata: { name: "a", namespace: "default" },
    spec: { steps: [{ image }] },
  };
  expect(await noticesAfter(verifying, task)).toHaveLength(count);
});
