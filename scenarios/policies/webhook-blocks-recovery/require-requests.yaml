apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: { name: require-requests }
spec:
  rules:
    - name: memory
      match:
        any:
          - resources: { kinds: [Pod] }
      # This spares Kyverno's pods the rule, but not the call: only Kyverno can read it.
      exclude:
        any:
          - resources: { namespaces: [kyverno] }
      validate:
        failureAction: Enforce
        message: Every container needs a memory request.
        pattern:
          spec:
            containers:
              - resources: { requests: { memory: "?*" } }
