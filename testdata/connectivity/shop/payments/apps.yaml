apiVersion: apps/v1
kind: Deployment
metadata: {name: charges, namespace: payments}
spec:
  selector: {matchLabels: {app: charges}}
  template:
    metadata: {labels: {app: charges}}
    spec:
      containers:
        - name: charges
          image: registry.example/charges:1.0
          ports: [{name: https, containerPort: 8443}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: ledger, namespace: payments}
spec:
  serviceName: ledger
  selector: {matchLabels: {app: ledger}}
  template:
    metadata: {labels: {app: ledger}}
    spec:
      containers:
        - name: ledger
          image: registry.example/ledger:1.0
          ports: [{name: postgres, containerPort: 5432}]
