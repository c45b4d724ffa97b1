// Copies of an object with some fields set.

import { edited } from "../support/edit.ts";
import type { KubeObject } from "./shapes/meta.ts";

const setting =
  <Part extends "metadata" | "spec" | "status">(part: Part) =>
  <T extends KubeObject>(object: T, fields: Partial<NonNullable<T[Part]>>): T =>
    edited(object, (draft: KubeObject) => {
      draft[part] = Object.assign(draft[part] ?? {}, fields) as KubeObject[Part];
    });

export const withMetadata = setting("metadata");
export const withSpec = setting("spec");
export const withStatus = setting("status");
