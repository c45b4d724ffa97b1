# A node selector is a requirement, not a preference.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: prefer-infra
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: select-infra
      match:
        any:
          - resources: { kinds: [Pod], namespaces: [monitoring], operations: [CREATE] }
      mutate:
        patchStrategicMerge:
          spec:
            nodeSelector: { node-role.kubernetes.io/infra: "" }
