# Before the change: spreading is a preference.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: spread-pods
spec:
  rules:
    - name: one-per-node
      match:
        any:
          - resources: { kinds: [Deployment, StatefulSet] }
      exclude:
        any:
          - resources: { namespaces: [kube-system] }
      preconditions:
        all:
          - key: '{{ request.object.spec.template.metadata.labels."app.kubernetes.io/name" || '''' }}'
            operator: NotEquals
            value: ""
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                topologySpreadConstraints:
                  - topologyKey: kubernetes.io/hostname
                    maxSkew: 1
                    whenUnsatisfiable: ScheduleAnyway
                    labelSelector:
                      matchLabels:
                        app.kubernetes.io/name: '{{ request.object.spec.template.metadata.labels."app.kubernetes.io/name" }}'
