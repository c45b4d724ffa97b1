// Turns a model into the function that renders a resource.

import { withDefaults } from "../../../api/defaults/defaults.ts";
import { isKnownKind, kindNamed } from "../../../api/kinds.ts";
import { mergePatch } from "../../../api/patches/merge-patch.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import { shapeProblems } from "../../../api/validation/shape.ts";
import { isPod, isWorkload, templatePathOf } from "../../../api/workload.ts";
import { type FieldPath, formatPath } from "../../../support/input-error.ts";
import { deepFreeze, isMap, type JsonMap, nested, own } from "../../../support/json.ts";
import { memoByValue } from "../../../support/memo.ts";
import { digestOf, startsWith, stepsOf, visiblePart } from "../fields.ts";
import { BUILT_IN_NAMES, type Model, type ObjectRule } from "../model.ts";
import type { Inputs, Member, PrimaryRule, Rendering, WantedPods } from "../rendering.ts";
import { SETTINGS_ANNOTATION } from "../rendering.ts";
import type { Scope, Template, Vocabulary } from "./template.ts";
import { compileCondition, compileTemplate, TemplateError } from "./template.ts";

export { TemplateError };

const MOST_PODS = 10_000;
const ON_UPDATE: readonly unknown[] = ["restart", "switchover", "wait"];

type ScopeWith = (locals?: JsonMap) => Scope;

function vocabularyOf({ reads, related }: Model, variables: readonly string[]): Vocabulary {
  const visible = reads.map(stepsOf);
  return {
    names: new Set([...BUILT_IN_NAMES, ...Object.keys(related), ...variables]),
    faultOfRead(path) {
      const isOfResource = path.length > 1 && (path[0] === "spec" || path[0] === "annotations");
      const isVisible = visible.some((read) => startsWith(path, read) || startsWith(read, path));
      return isOfResource && !isVisible ? `${path.join(".")} is not listed under reads` : undefined;
    },
  };
}

function listAt(path: FieldPath, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  throw new TemplateError(path, "this must give a list");
}

/** Checks what a template gave, and puts it in the resource's namespace. */
function objectAt(path: FieldPath, value: unknown, inputs: Inputs, restartsOn: readonly string[] = []): KubeObject {
  const given = value as KubeObject;
  if (!isMap(given) || !isMap(given.metadata) || typeof given.metadata.name !== "string")
    throw new TemplateError(path, "this must give an object with a metadata.name");
  const [problem] = shapeProblems(given);
  if (problem)
    throw new TemplateError(
      path,
      `in ${given.kind} ${given.metadata.name}, ${formatPath(problem.path ?? [])}: ${problem.message}`,
    );
  const isNamespaced = !isKnownKind(given) || kindNamed(given.kind)!.namespaced;
  if (!isNamespaced || given.metadata.namespace)
    throw new TemplateError(path, "a model makes objects only in its resource's namespace, and names none");
  const placed = { ...given, metadata: { ...given.metadata, namespace: inputs.resource.namespace } };
  if (restartsOn.length === 0 || !(isPod(placed) || isWorkload(placed))) return deepFreeze(placed);
  const annotations = { [SETTINGS_ANNOTATION]: digestOf(inputs.content, restartsOn) };
  return deepFreeze(mergePatch(placed, nested([...templatePathOf(placed.kind), "metadata"], { annotations })));
}

function compileObjects(rule: ObjectRule, path: FieldPath, vocabulary: Vocabulary) {
  const isWanted = compileCondition(rule.when, [...path, "when"], vocabulary);
  const items = compileTemplate(rule.forEach ?? [0], [...path, "forEach"], vocabulary);
  const object = compileTemplate(rule.object, [...path, "object"], vocabulary);
  return (inputs: Inputs, scopeWith: ScopeWith): Rendering["objects"] =>
    listAt([...path, "forEach"], isWanted(scopeWith()) ? items(scopeWith()) : []).map((item) => ({
      rule,
      object: objectAt([...path, "object"], object(scopeWith({ item })), inputs, rule.restartsOn),
    }));
}

function compilePods(rule: NonNullable<Model["pods"]>, vocabulary: Vocabulary) {
  const { template, claims, restartsOn, owner, ...settings } = rule;
  const compile = (source: unknown, ...path: FieldPath) => compileTemplate(source, ["pods", ...path], vocabulary);
  const [settingsIn, ownerIn] = [compile(settings), compile(owner, "owner")];
  const [templateIn, claimsIn] = [compile(template, "template"), compile(claims, "claims")];

  function memberOf(name: string, inputs: Inputs, scope: Scope): Member {
    const pod = mergePatch(templateIn(scope), { apiVersion: "v1", kind: "Pod", metadata: { name } });
    const claimOf = (claim: unknown) => mergePatch(claim, { apiVersion: "v1", kind: "PersistentVolumeClaim" });
    return {
      pod: withDefaults(objectAt(["pods", "template"], pod, inputs, restartsOn)),
      claims: listAt(["pods", "claims"], claimsIn(scope)).map((claim) =>
        objectAt(["pods", "claims"], claimOf(claim), inputs),
      ),
    } as Member;
  }

  return (inputs: Inputs, scopeWith: ScopeWith): WantedPods => {
    const pods = settingsIn(scopeWith()) as Omit<WantedPods, "member"> & { primary?: PrimaryRule };
    if (!Number.isInteger(pods.replicas) || pods.replicas < 0 || pods.replicas > MOST_PODS)
      throw new TemplateError(["pods", "replicas"], `this must give a whole number from 0 to ${MOST_PODS}`);
    if (pods.primary && !ON_UPDATE.includes(pods.primary.onUpdate))
      throw new TemplateError(["pods", "primary", "onUpdate"], `this must give one of ${ON_UPDATE.join(", ")}`);
    const { name, ...type } = (ownerIn(scopeWith()) ?? {}) as JsonMap;
    const member = memoByValue((pod) => memberOf(pod, inputs, scopeWith({ pod })));
    // A fault in the templates shows now, and not when a pod is first needed.
    member(`${pods.namePrefix}${pods.firstOrdinal}`);
    return { ...pods, member, owner: owner && objectAt(["pods", "owner"], { ...type, metadata: { name } }, inputs) };
  };
}

/** Both it and the function that it gives throw `TemplateError`. */
export function compileModel(model: Model): (inputs: Inputs) => Rendering {
  const variables = new Map<string, Template>();
  for (const [name, source] of Object.entries(model.variables))
    variables.set(name, compileTemplate(source, ["variables", name], vocabularyOf(model, [...variables.keys()])));
  const vocabulary = vocabularyOf(model, [...variables.keys()]);
  const objects = model.objects.map((rule, at) => compileObjects(rule, ["objects", at], vocabulary));
  const pods = model.pods && compilePods(model.pods, vocabulary);
  const doubts = model.unmodelled.map(({ when, message }, at) => ({
    holds: compileCondition(when, ["unmodelled", at, "when"], vocabulary),
    message: compileTemplate(message, ["unmodelled", at, "message"], vocabulary),
  }));

  return (inputs) => {
    const globals = { ...inputs.related, ...visiblePart(model, inputs.content) };
    const scopeWith: ScopeWith = (locals) => {
      const given: JsonMap = { ...globals, ...locals };
      const scope: Scope = memoByValue((name) => variables.get(name)?.(scope) ?? own(given, name));
      return scope;
    };
    const scope = scopeWith();
    return {
      objects: objects.flatMap((render) => render(inputs, scopeWith)),
      pods: pods?.(inputs, scopeWith),
      doubts: doubts.filter(({ holds }) => holds(scope)).map(({ message }) => String(message(scope))),
    };
  };
}
