apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  # No replicas: the count belongs to the autoscaler.
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      containers:
        - name: web
          image: example.com/web:1
          resources: { requests: { cpu: 200m, memory: 256Mi } }
