import { withDefaults } from "../api/defaults/defaults.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { StoreReader } from "../engine/state/store.ts";

/** A scenario need not declare its namespaces. One that it leaves out has only the label with its name. */
export const namespaceNamed = (store: StoreReader, name: string): KubeObject =>
  withDefaults(store.find("Namespace", undefined, name) ?? { apiVersion: "v1", kind: "Namespace", metadata: { name } });
