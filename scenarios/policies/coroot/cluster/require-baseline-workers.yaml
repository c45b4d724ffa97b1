# A pod with a cloud volume must not land on a node that the autoscaler may take away.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: require-baseline-workers-for-hcloud-volumes
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: require-baseline
      match:
        any:
          - resources: { kinds: [Pod], operations: [CREATE] }
      preconditions:
        all:
          - key: "{{ length(request.object.spec.volumes[?persistentVolumeClaim] || `[]`) }}"
            operator: GreaterThan
            value: 0
      mutate:
        patchStrategicMerge:
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - { key: ksail.io/autoscaled, operator: DoesNotExist }
