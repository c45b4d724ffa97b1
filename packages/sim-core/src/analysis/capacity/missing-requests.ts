// The scheduler counts no room for a pod without requests, so every answer is too good.

import { isActive } from "../../api/pod/state.ts";
import { requestsOf } from "../../api/pod/traits.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Notice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { groupBy } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";

export function noticesOnMissingRequests(store: StoreReader): Notice[] {
  const pods = store.list<Pod>("Pod").filter(isActive);
  const lacking = pods.filter(({ spec }) => !requestsOf(spec).cpu || !requestsOf(spec).memory);
  const [largest] = [...groupBy(lacking, (pod) => workloadOf(store, pod))].sort(([, a], [, b]) => b.length - a.length);
  if (!largest) return [];
  const [workload] = largest;
  const missing = ["cpu", "memory"].filter((resource) => lacking.some(({ spec }) => !requestsOf(spec)[resource]));
  const share = `${lacking.length} of ${counted(pods.length, "pod")} ${lacking.length === 1 ? "has" : "have"}`;
  const message = `${share} no ${missing.join(" request or no ")} request; ${workload} has the most. What they really use is not counted, so there is less room than this shows.`;
  return [{ kind: "warning", id: "capacity/no-requests", object: workload, message }];
}
