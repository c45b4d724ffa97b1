// A link's state is an object in the store, so that a request which it fails can wait for it to change.
import * as z from "zod";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { type Action, defineAction } from "../../engine/action.ts";
import type { Component } from "../../engine/component.ts";
import { InputError } from "../../support/input-error.ts";

export interface Link extends KubeObject {
  kind: "Link";
  status: { cut: boolean };
}

const linkObject = (name: string, cut: boolean): Link => ({
  apiVersion: "simsched/v1",
  kind: "Link",
  metadata: { name },
  status: { cut },
});

export const linksComponent = (names: readonly string[]): Component => ({
  name: "links",
  start(world) {
    for (const name of names) world.write(linkObject(name, false));
  },
});

const setLink = (verb: string, cut: boolean) =>
  defineAction({
    schema: z.string(),
    describe: (name) => `${verb} the link ${name}`,
    perform(name, world) {
      const link = world.store.find<Link>("Link", undefined, name);
      if (!link) {
        const message = `there is no link named ${JSON.stringify(name)}`;
        throw new InputError({ message, mend: "Declare it under settings.admission.links." });
      }
      if (link.status.cut !== cut) world.write(linkObject(name, cut));
    },
  });

export const linkActions: Record<string, Action> = {
  cutLink: setLink("cut", true),
  restoreLink: setLink("restore", false),
};
