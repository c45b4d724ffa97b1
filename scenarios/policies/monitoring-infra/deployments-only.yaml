# The right constraint, on Deployments alone.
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
          - resources: { kinds: [Deployment], namespaces: [monitoring], operations: [CREATE, UPDATE] }
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                topologySpreadConstraints:
                  - topologyKey: node-role.kubernetes.io/infra
                    maxSkew: 1
                    whenUnsatisfiable: ScheduleAnyway
                    labelSelector:
                      matchLabels:
                        app: "{{ request.object.metadata.name }}"
