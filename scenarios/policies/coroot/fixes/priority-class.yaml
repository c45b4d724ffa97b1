apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: volume-bound
value: 1000
description: Pods that can run on the baseline only, and so come before pods that can run anywhere.
