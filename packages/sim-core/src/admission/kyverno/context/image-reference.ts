import { memoByValue } from "../../../support/memo.ts";
import { RuleError } from "../faults.ts";

export interface ImageInfo {
  registry: string;
  name: string;
  path: string;
  tag?: string;
  digest?: string;
  reference: string;
  referenceWithTag: string;
}

const REFERENCE = /^([^/\s]+)\/([a-z0-9][a-z0-9._/-]*)(?::(\w[\w.-]{0,127}))?(?:@([\w+.-]+:[0-9a-fA-F]{32,}))?$/;

export const parseImage = memoByValue((image): ImageInfo => {
  const host = image.slice(0, Math.max(0, image.indexOf("/")));
  const hasRegistry = /[.:A-Z]/.test(host) || host === "localhost";
  const [, registry, path, givenTag, digest] = REFERENCE.exec(hasRegistry ? image : `docker.io/${image}`) ?? [];
  if (!registry || !path) throw new RuleError(`bad image: ${image}: invalid reference format`);
  const tag = givenTag ?? (digest ? undefined : "latest");
  const referenceWithTag = `${registry}/${path}:${tag ?? ""}`;
  const reference = digest ? `${registry}/${path}@${digest}` : referenceWithTag;
  return { registry, name: path.slice(path.lastIndexOf("/") + 1), path, tag, digest, reference, referenceWithTag };
});
