// What kind of pod it is and what it asks for.
import { memoByIdentity } from "../../support/memo.ts";
import type { Container, Pod, PodSpec } from "../shapes/pod.ts";
import { MIRROR_POD_ANNOTATION } from "../well-known.ts";
import { type Amounts, podRequests } from "./resources.ts";

/** That of `system-cluster-critical`, the lowest at which a pod counts as critical. */
export const CRITICAL_PRIORITY = 2_000_000_000;

/** It stands in the API for a pod that its kubelet runs from a file. */
export const isMirrorPod = (pod: Pod): boolean => pod.metadata.annotations?.[MIRROR_POD_ANNOTATION] !== undefined;

/** Of an init container. */
export const isSidecar = ({ restartPolicy }: Container): boolean => restartPolicy === "Always";

/** `podRequests`, remembered. */
export const requestsOf = memoByIdentity((spec: PodSpec): Readonly<Amounts> => podRequests(spec));
