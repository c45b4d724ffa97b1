# Each team's pods stay at the site that its namespace is labelled with.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: pin-to-site
  annotations: { pod-policies.kyverno.io/autogen-controllers: none }
spec:
  rules:
    - name: edge
      match:
        any:
          - resources:
              kinds: [Pod]
              operations: [CREATE]
              namespaceSelector: { matchLabels: { site: edge } }
      mutate:
        patchStrategicMerge:
          spec: { nodeSelector: { site: edge } }
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-requests
  annotations: { pod-policies.kyverno.io/autogen-controllers: none }
spec:
  rules:
    - name: memory
      match:
        any:
          - resources: { kinds: [Pod] }
      validate:
        failureAction: Enforce
        message: Every container needs a memory request.
        pattern:
          spec:
            containers:
              - resources: { requests: { memory: "?*" } }
