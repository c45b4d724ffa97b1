// What rendering a repository leaves on objects. `node/rendering/` writes it.
import type { KubeObject } from "./shapes/meta.ts";

/** On a release whose objects are in the input too. Its value says where they came from. */
export const RENDERED_ANNOTATION = "simsched/rendered-from";
/** On a release whose objects are not. Its value says why. */
export const UNRENDERED_ANNOTATION = "simsched/not-rendered";
/** On the same: a digest of the files that it would be rendered from. */
export const INPUTS_ANNOTATION = "simsched/inputs";
/** The release that applies the object. */
export const APPLIED_BY_ANNOTATION = "simsched/applied-by";
/** The account of the GitOps controller that applies the object. */
export const REQUESTER_ANNOTATION = "simsched/requester";

/** Stands for what could not be rendered and has no object of its own, such as a remote base. */
export const UNRENDERED_TYPE = { apiVersion: "rendering.simsched/v1", kind: "Unrendered" } as const;

export const renderedFrom = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[RENDERED_ANNOTATION];

export const whyUnrendered = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[UNRENDERED_ANNOTATION];

export const appliedBy = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[APPLIED_BY_ANNOTATION];

export const gitOpsRequesterOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.annotations?.[REQUESTER_ANNOTATION];
