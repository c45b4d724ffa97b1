// Small GitOps repositories on disk, read as the command line reads them.
import { relative } from "node:path";
import { stringify } from "yaml";
import { refOf } from "../api/ref.ts";
import { readManifests } from "../node/read.ts";
import { folderWith } from "./folder.ts";

export const yaml = (...documents) => documents.map((document) => stringify(document)).join("---\n");

export const deployment = (name, spec = {}, container = {}) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name },
  spec: {
    replicas: 1,
    ...spec,
    selector: { matchLabels: { app: name } },
    template: { metadata: { labels: { app: name } }, spec: { containers: [{ name, image: "app:1", ...container }] } },
  },
});

export const chart = (folder, description = {}) => ({
  [`${folder}/Chart.yaml`]: yaml({ apiVersion: "v2", name: "web", version: "1.2.0", ...description }),
  [`${folder}/values.yaml`]: "tag: one\nreplicaCount: 1\n",
  [`${folder}/templates/deployment.yaml`]: `apiVersion: apps/v1
kind: Deployment
metadata: { name: {{ .Release.Name }}-{{ .Chart.Name }} }
spec:
  replicas: {{ .Values.replicaCount }}
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec: { containers: [{ name: web, image: "web:{{ .Values.tag }}" }] }
`,
});

export const repositoryWith = (files) => folderWith({ ".git/HEAD": "", ...files });

export async function readAt(at, path, options = {}) {
  const charts = options.charts?.map((folder) => at(folder));
  const { objects, locate } = await readManifests([at(path)], { ...options, charts });
  return {
    objects,
    refs: objects.map(refOf).sort(),
    get: (ref) => objects.find((object) => refOf(object) === ref),
    line(ref, ...field) {
      const { file, line } = locate(ref, field);
      return `${relative(at(), file)}:${line}`;
    },
  };
}

export const rendered = (files, path, options) => readAt(repositoryWith(files), path, options);
