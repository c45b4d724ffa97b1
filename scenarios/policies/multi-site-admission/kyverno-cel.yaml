# The same two policies as Kyverno's CEL kinds. They are still answered by Kyverno's webhook.
apiVersion: policies.kyverno.io/v1
kind: MutatingPolicy
metadata: { name: pin-to-site-cel }
spec:
  autogen: { podControllers: { controllers: [] } }
  matchConstraints:
    namespaceSelector: { matchLabels: { site: edge } }
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: '[JSONPatch{op: "add", path: "/spec/nodeSelector", value: {"site": "edge"}}]'
---
apiVersion: policies.kyverno.io/v1
kind: ValidatingPolicy
metadata: { name: require-requests-cel }
spec:
  autogen: { podControllers: { controllers: [] } }
  validationActions: [Deny]
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods] }
  validations:
    - expression: object.spec.containers.all(c, c.resources.?requests.?memory.hasValue())
      message: Every container needs a memory request.
