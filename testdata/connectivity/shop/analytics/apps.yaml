apiVersion: apps/v1
kind: Deployment
metadata: {name: reports, namespace: analytics}
spec:
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      containers:
        - name: reports
          image: registry.example/reports:1.0
