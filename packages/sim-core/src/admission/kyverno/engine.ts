// Kyverno's ClusterPolicy and Policy.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { Policy, PolicyEngine } from "../policies/policy.ts";
import { failurePolicyOf, judgesDeletions, runMutations, runValidations } from "./admit.ts";
import { backgroundComponents } from "./background/controller.ts";
import { BINDING_KINDS } from "./context/roles.ts";
import { dependenciesOf } from "./dependencies.ts";
import { EXCEPTION_KIND, exceptionOf } from "./exceptions.ts";
import { isSent } from "./match.ts";
import { coversKind, isBackgroundRule, isKyvernoPolicy, type KyvernoRule, loadCelFor, rulesOf } from "./rules.ts";

/** An exception may come at any time, and may select by namespace or by role. */
const READ_FOR_EXCEPTIONS = [EXCEPTION_KIND, "Namespace", ...BINDING_KINDS];

const kindsOf = (rules: KyvernoRule[]) => new Set(rules.flatMap(({ kinds }) => [...kinds]));

const compile = memoByIdentity((object: KubeObject): Policy | undefined => {
  if (exceptionOf(object) || !isKyvernoPolicy(object)) return undefined;
  const { settings, rules } = rulesOf(object);
  const onRequests = settings.admission === false ? [] : rules;
  const admitting = onRequests.filter((rule) => !isBackgroundRule(rule));
  const mutating = admitting.filter(({ spec }) => spec.mutate);
  const validating = admitting.filter(({ spec }) => !spec.mutate);
  const timeoutSeconds = settings.webhookConfiguration?.timeoutSeconds ?? settings.webhookTimeoutSeconds;
  return {
    ref: refOf(object),
    host: "kyverno",
    failurePolicy: failurePolicyOf(settings),
    timeoutMs: timeoutSeconds && timeoutSeconds * SECOND_MS,
    reinvoked: true,
    kinds: { mutate: kindsOf(mutating), validate: kindsOf(validating) },
    volatile: admitting.some((rule) => coversKind(rule, "Pod") && dependenciesOf(rule).volatile),
    reads: [...new Set([...READ_FOR_EXCEPTIONS, ...admitting.flatMap((rule) => dependenciesOf(rule).reads)])],
    mutate: (request, context) => runMutations(mutating, request, context),
    validate: (request, context) => runValidations(validating, request, context),
    passesDeletions: !validating.some(judgesDeletions),
    gets: (phase, request) => (phase === "mutate" ? mutating : validating).some((rule) => isSent(rule.spec, request)),
  };
});

export const kyvernoEngine: PolicyEngine = { prepare: loadCelFor, compile, components: backgroundComponents };
