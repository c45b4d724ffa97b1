// Renames a word at a time, so that what Kubernetes derives from a name still fits: `db` has `db-0` and `data-db-0`.

import { driverTraits, NAME_ALPHABET } from "@simsched/core/internal";

export interface Naming {
  isAnonymous: boolean;
  /** A name, a label's value, an image or a path. */
  name(text: string): string;
  /** The key of a label, annotation or taint, or the name of a resource. */
  key(text: string): string;
}

export const realNames: Naming = { isAnonymous: false, name: (text) => text, key: (text) => text };

/** The words of names and values that behaviour depends on, such as `kube-system` and `system-node-critical`. */
const SYSTEM_WORDS = new Set(
  `default kube system public node lease cluster critical scheduler gke gmp kyverno svc vpa k8s keda hpa kubernetes
  true false linux windows amd64 arm64 latest sha256 docker library privileged baseline restricted never yes
  role control plane master spot app name metadata cpu memory enabled disabled`.split(/\s+/),
);
const SYSTEM_KEY = new RegExp(
  `^(?:${[
    String.raw`(?:[a-z\d-]+\.)*(?:kubernetes\.io|(?:x-)?k8s\.io|kyverno\.io|keda\.sh|karpenter\.sh|gke\.io|eksctl\.io)/.*`,
    String.raw`(?:cloud\.google\.com|(?:eks|k8s)\.amazonaws\.com|kubernetes\.azure\.com|(?:nvidia|amd)\.com|simsched)/.*`,
    String.raw`(?:karpenter\.(?:k8s\.aws|azure\.com)|spotinst\.io|(?:provisioner|scheduling)\.cast\.ai)/.*`,
    String.raw`istio-injection|istio\.io/rev|sidecar\.istio\.io/inject|linkerd\.io/inject`,
    String.raw`topology\.(?:ebs\.csi\.aws|disk\.csi\.azure)\.com/zone`,
    String.raw`pod-template-(?:hash|generation)|controller-(?:revision-hash|uid)|job-name|\w+ClusterAutoscaler`,
    String.raw`CriticalAddonsOnly|foregroundDeletion|orphan|vpaObservedContainers|deprecated\.daemonset\.template\.generation`,
  ].join("|")})$`,
);
/** Under these system prefixes, users choose the words. */
const USERS_KEY = /node-(?:role|restriction)\.kubernetes\.io\/|^container\.apparmor\./;
const IN_TREE_PROVISIONER = /^kubernetes\.io\/[a-z-]+$/;
/** An IP address, as in `ip-10-0-1-7`, counts as one word. */
const WORD = /(?<=\bip-)\d+(?:-\d+){3}\b|\b\d+(?:\.\d+){3}\b|[\p{L}\d]+/gu;
/** Ordinals and counts stay; a longer number may be an account's. */
const PLAIN_WORD = /^(?:\d{1,9}|.{1,2})$/;
const LETTERS = NAME_ALPHABET.replace(/\d/g, "");
const TRIES_PER_LENGTH = 50;

/** Pseudonyms are drawn, not derived, so no guess at a name can be checked. They keep its length, and so stay valid. */
export function pseudonyms(random: () => number = Math.random): Naming {
  const given = new Map<string, string>();
  const taken = new Set(SYSTEM_WORDS);
  const pick = (characters: string) => characters[Math.floor(random() * characters.length)]!;

  function draw(length: number): string {
    for (let tries = 0; ; tries++) {
      let word = pick(LETTERS);
      while (word.length < length + Math.floor(tries / TRIES_PER_LENGTH)) word += pick(NAME_ALPHABET);
      if (!taken.has(word)) return word;
    }
  }

  function pseudonymOf(word: string): string {
    if (PLAIN_WORD.test(word) || SYSTEM_WORDS.has(word)) return word;
    let pseudonym = given.get(word);
    if (pseudonym === undefined) {
      pseudonym = draw(word.length);
      given.set(word, pseudonym);
      taken.add(pseudonym);
    }
    return pseudonym;
  }

  const renamed = (text: string) => text.replace(WORD, pseudonymOf);
  const isSharedDriver = (text: string) => driverTraits(text) && !/\.(?:rbd|cephfs)\./.test(text);
  return {
    isAnonymous: true,
    name(text) {
      if (IN_TREE_PROVISIONER.test(text) || isSharedDriver(text)) return text;
      // Rook puts its namespace before the name of Ceph's drivers.
      const [, namespace, driver] = /^(.*)(\.(?:rbd|cephfs)\.csi\.ceph\.com)$/.exec(text) ?? [];
      return driver ? renamed(namespace!) + driver : renamed(text);
    },
    key(text) {
      if (!USERS_KEY.test(text)) return SYSTEM_KEY.test(text) ? text : renamed(text);
      const [, before, prefix, after] = /^(.*?)((?:node-\w+|container\.apparmor[\w.]+)\.kubernetes\.io\/|$)(.*)$/.exec(
        text,
      )!;
      return renamed(before!) + prefix + renamed(after!);
    },
  };
}
