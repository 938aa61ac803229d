apiVersion: apps/v1
kind: Deployment
metadata:
  name: basket
spec:
  replicas: "${REPLICAS}"
  selector:
    matchLabels: {app: basket}
  template:
    metadata:
      labels: {app: basket}
    spec:
      containers:
        - name: basket
          image: basket:1.0
          ports: [{name: main, containerPort: 8080}]
          env:
            - {name: HOST, value: "${APP}.${ZONE}"}
            - {name: LEVEL, value: "${EMPTY:=info}"}
