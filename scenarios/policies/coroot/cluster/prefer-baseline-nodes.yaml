# The baseline is paid for anyway, so pods should fill it before they keep an autoscaled node alive.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: prefer-baseline-nodes
spec:
  rules:
    - name: prefer-baseline
      match:
        any:
          - resources: { kinds: [Pod] }
      exclude:
        any:
          - resources: { namespaces: [kube-system, kyverno] }
      mutate:
        patchStrategicMerge:
          spec:
            affinity:
              +(nodeAffinity):
                preferredDuringSchedulingIgnoredDuringExecution:
                  - weight: 100
                    preference:
                      matchExpressions:
                        - { key: ksail.io/autoscaled, operator: DoesNotExist }
