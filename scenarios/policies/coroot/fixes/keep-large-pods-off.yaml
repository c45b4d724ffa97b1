# Sends stateless pods of 900Mi or more to the autoscaled nodes.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: keep-large-pods-off-baseline
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: require-autoscaled
      match:
        any:
          - resources: { kinds: [Pod], operations: [CREATE] }
      preconditions:
        all:
          - key: "{{ length(request.object.spec.volumes[?persistentVolumeClaim] || `[]`) }}"
            operator: Equals
            value: 0
          - key: "{{ request.object.spec.containers[0].resources.requests.memory || '0' }}"
            operator: GreaterThanOrEquals
            value: 900Mi
      mutate:
        patchStrategicMerge:
          spec:
            nodeSelector:
              ksail.io/autoscaled: "true"
