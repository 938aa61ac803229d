apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    example.com/weight: 10
spec:
  template:
    spec:
      serviceAccountName: web
      containers:
      - name: web
        image: registry.example.com:5000/web:1
        args: [--peer=$(WEB)]
        env:
        - {name: FAST, value: yes}
        - {name: OLD, value: "1"}
        - {name: SHARDS, value: "2"}
        - {name: HOST, value: unset}
        envFrom:
        - configMapRef: {name: settings}
        - secretRef: {name: token}
        ports:
        - {name: http, containerPort: 8080}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
  - {name: http, port: 80, targetPort: http}
---
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  credentials: token
  since: 2020-01-02
  targets:
  - {name: east, keep: 3}
  script: >
    if due; then
      copy
    fi
  options: |
    {"bucket": "unset", "parts": 2}
