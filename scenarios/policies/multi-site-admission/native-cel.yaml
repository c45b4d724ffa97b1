# The same two policies as Kubernetes' own kinds, which run inside the API server.
# In 1.34 MutatingAdmissionPolicy is beta, and needs its feature gate and API group turned on.
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: { name: pin-to-site-cel }
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    namespaceSelector: { matchLabels: { site: edge } }
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods] }
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: '[JSONPatch{op: "add", path: "/spec/nodeSelector", value: {"site": "edge"}}]'
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: { name: pin-to-site-cel }
spec: { policyName: pin-to-site-cel }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: require-requests-cel }
spec:
  matchConstraints:
    resourceRules:
      - { apiGroups: [""], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [pods] }
  validations:
    - expression: object.spec.containers.all(c, c.resources.?requests.?memory.hasValue())
      message: Every container needs a memory request.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: require-requests-cel }
spec: { policyName: require-requests-cel, validationActions: [Deny] }
