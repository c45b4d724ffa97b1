# The companion policy, which the change leaves alone. It states a preference, so it never keeps a pod Pending.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: insert-pod-antiaffinity
spec:
  rules:
    - name: prefer-other-nodes
      match:
        any:
          - resources: { kinds: [Deployment, StatefulSet] }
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
                +(affinity):
                  podAntiAffinity:
                    preferredDuringSchedulingIgnoredDuringExecution:
                      - weight: 1
                        podAffinityTerm:
                          topologyKey: kubernetes.io/hostname
                          labelSelector:
                            matchLabels:
                              app.kubernetes.io/name: '{{ request.object.spec.template.metadata.labels."app.kubernetes.io/name" }}'
