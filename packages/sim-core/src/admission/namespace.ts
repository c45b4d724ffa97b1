import type { StoreReader } from "../engine/store.ts";
import { withDefaults } from "../objects/defaults/defaults.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";

/** A scenario need not declare its namespaces. One that it leaves out has only the label with its name. */
export const namespaceNamed = (store: StoreReader, name: string): KubeObject =>
  withDefaults(store.find("Namespace", undefined, name) ?? { apiVersion: "v1", kind: "Namespace", metadata: { name } });
