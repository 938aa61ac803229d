apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
      - name: web
        env:
        - {name: OLD, $patch: delete}
        - {name: SHARDS, value: 8}
