# The operator has no field for a priority class, so a policy sets it, with the value that the class gives.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: volume-bound-priority
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: set-priority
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
            priorityClassName: volume-bound
            priority: 1000
