# A toleration allows a node, and says nothing for it.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: prefer-infra
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: tolerate-infra
      match:
        any:
          - resources: { kinds: [Pod], namespaces: [monitoring], operations: [CREATE] }
      mutate:
        patchStrategicMerge:
          spec:
            tolerations:
              - { key: node-role.kubernetes.io/infra, operator: Exists }
