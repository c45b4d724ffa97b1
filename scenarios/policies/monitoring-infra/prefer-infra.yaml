# Matches pods, not workloads: the operator makes StatefulSets of its own, and would undo a change to them.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: prefer-infra
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: spread-over-infra
      match:
        any:
          - resources: { kinds: [Pod], namespaces: [monitoring], operations: [CREATE] }
      mutate:
        patchStrategicMerge:
          spec:
            topologySpreadConstraints:
              # Nodes without the key score zero, and those that have it share one domain.
              - topologyKey: node-role.kubernetes.io/infra
                maxSkew: 1
                whenUnsatisfiable: ScheduleAnyway
                labelSelector:
                  matchLabels:
                    app: "{{ request.object.metadata.labels.app }}"
