import { nameOfRef, type Ref } from "../../api/ref.ts";
import type { Notice } from "../../engine/notices.ts";
import { changesBetween } from "../../support/changes.ts";
import { formatPath } from "../../support/input-error.ts";
import { counted, listed } from "../../support/phrases.ts";
import type { Draft } from "../draft.ts";
import type { Policy } from "../policies/policy.ts";
import type { Orders } from "./search.ts";

export function coverageNotice(coverage: Orders["coverage"], subject: Ref): Notice | undefined {
  if (coverage === "all") return undefined;
  const opening = `Too many policies change ${subject} to try every order of them`;
  return coverage === "screened"
    ? {
        kind: "assumption",
        id: "policy-order/screened",
        message: `${opening}. A policy that makes the same change when run first, last and alone is assumed not to depend on the order.`,
      }
    : {
        kind: "unmodelled",
        id: "policy-order/partial",
        impact: { effect: "change", workload: subject },
        message: `${opening}, and their order matters: there may be outcomes that were not found.`,
      };
}

/** For a request with several outcomes. */
export function raceNotice(
  [first, ...others]: readonly Draft[],
  racingPolicies: Iterable<Policy>,
  subject: Ref,
): Notice {
  const names = [...new Set([...racingPolicies].map(({ ref }) => nameOfRef(ref)))].sort();
  const paths = others
    .flatMap(({ object }) => changesBetween(first!.object, object))
    .map(({ path }) => formatPath(path));
  const isRefusable = first!.refusal || others.some(({ refusal }) => refusal);
  const stake = isRefusable ? `whether ${subject} is admitted` : `${listed([...new Set(paths)], 3)} of ${subject}`;
  return {
    kind: "race",
    id: `policy-order/${names.join("+")}`,
    object: subject,
    message: `The policies ${listed(names, 8)} run in no fixed order, and the order decides ${stake} (${counted(others.length + 1, "outcome")}).`,
  };
}
