// `settings.admission`: who the user is, where Kyverno runs and what a call to it costs. Entries are keyed by name, so that a variant
// can change one field of one of them.
import * as z from "zod";
import { durationField, refField } from "../api/field-schemas.ts";
import type { User } from "../engine/admission-request.ts";
import { InputError } from "../support/input-error.ts";

const patterns = z.array(z.string());

const siteSchema = z.strictObject({
  namespaces: patterns.default([]).describe("Its namespaces, with * and ?. The first site also takes all others."),
});

const linkSchema = z.strictObject({
  between: z.tuple([z.string(), z.string()]).describe("Two sites."),
  roundTrip: durationField.default(0),
  spikes: z
    .strictObject({
      roundTrip: durationField.describe("The round trip during a spike."),
      every: durationField.refine((everyMs) => everyMs > 0, "the period must be longer than zero"),
      lasting: durationField,
    })
    .optional(),
});

const installSchema = z.strictObject({
  namespace: z.string().optional().describe("Kyverno's own namespace. Default: that of the backend, or kyverno."),
  backend: refField.optional().describe("The workload that answers. While no pod of it is Ready, calls fail."),
  site: z.string().optional().describe("Where it runs. Default: the first site."),
  serves: patterns.default(["*"]).describe("The sites whose requests it gets."),
  namespaces: patterns.default(["*"]).describe("The namespaces whose requests it gets."),
  excludeNamespaces: patterns.optional().describe("Left out of its webhooks. Default: kube-system and its own."),
  resourceFilters: z
    .array(z.string().regex(/^\[?[^,]+,[^,]*,[^,]*$/, "this is not a filter\nWrite kind,namespace,name: Node,*,*."))
    .optional()
    .describe("Requests that it answers without looking. Default: those of Kyverno's chart."),
  policies: patterns.default(["*"]).describe("The names of the policies that it holds."),
  failurePolicy: z.enum(["Fail", "Ignore"]).optional().describe("In place of each policy's own."),
  timeout: durationField.optional().describe("For policies that set none. Default: 10s."),
  latency: durationField.default(0).describe("What a call takes apart from links and policies."),
});

export function linkBetween({ links }: { links: Record<string, LinkSettings> }, a?: string, b?: string) {
  const joins = ([one, other]: readonly string[]) => (one === a && other === b) || (one === b && other === a);
  const found = Object.entries(links).find(([, { between }]) => joins(between));
  return found && { name: found[0], ...found[1] };
}

const userSchema = z
  .union([
    z.string().min(1),
    z.strictObject({ name: z.string().min(1), groups: z.array(z.string().min(1)).default([]) }),
  ])
  .transform((user) => (typeof user === "string" ? { name: user, groups: [] } : user));

export const admissionSettingsSchema = z
  .strictObject({
    user: userSchema.optional().describe("Who policies see as making your requests. Default: kubernetes-admin."),
    sites: z.record(z.string(), siteSchema).default({}),
    links: z.record(z.string(), linkSchema).default({}),
    installs: z.record(z.string(), installSchema).default({}),
    policyCost: z.record(z.string(), durationField).default({}).describe("Time per evaluation, by policy name."),
  })
  .superRefine(({ sites, links, installs }, context) => {
    const names = Object.keys(sites);
    const check = (site: string | undefined, path: (string | number)[]) => {
      if (site === undefined || names.includes(site)) return;
      const mend = names.length > 0 ? `The sites are ${names.join(", ")}.` : "Declare it under sites.";
      context.addIssue({ code: "custom", path, message: `there is no site named ${JSON.stringify(site)}\n${mend}` });
    };
    for (const [name, { between }] of Object.entries(links)) {
      for (const [end, site] of between.entries()) check(site, ["links", name, "between", end]);
    }
    for (const [name, { site, serves }] of Object.entries(installs)) {
      check(site, ["installs", name, "site"]);
      for (const [at, served] of serves.entries()) if (served !== "*") check(served, ["installs", name, "serves", at]);
      const home = site ?? names[0]!;
      for (const away of names.filter((other) => other !== home && (serves.includes(other) || serves.includes("*")))) {
        if (!names.includes(home) || linkBetween({ links }, home, away)) continue;
        const message = `it serves ${away} from ${home}, and no link joins them\nAdd one under links, or narrow serves.`;
        context.addIssue({ code: "custom", path: ["installs", name], message });
      }
    }
  });

/** The user of `--as` and `--as-group`. Throws `InputError`. */
export function userOf({ as: name, asGroup: groups = [] }: UserOptions): User | undefined {
  if (name) return { name, groups };
  if (name === undefined && groups.length === 0) return undefined;
  throw new InputError({ message: "the user has no name", mend: "Give one with --as USER; --as-group needs it too." });
}

export interface UserOptions {
  as?: string;
  asGroup?: readonly string[];
}

export type AdmissionSettings = z.output<typeof admissionSettingsSchema>;
export type LinkSettings = z.output<typeof linkSchema>;
export type InstallSettings = z.output<typeof installSchema>;
