apiVersion: apps/v1
kind: Deployment
metadata: {name: gateway, namespace: edge}
spec:
  selector: {matchLabels: {app: gateway}}
  template:
    metadata: {labels: {app: gateway}}
    spec:
      containers:
        - name: gateway
          image: registry.example/gateway:1.0
          ports: [{name: https, containerPort: 8443}]
---
apiVersion: v1
kind: Service
metadata: {name: gateway, namespace: edge}
spec:
  type: LoadBalancer
  selector: {app: gateway}
  ports: [{port: 443, targetPort: https}]
