# Broken: by the time this runs, the Priority plugin has written priority 0, and on its second pass it objects.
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
