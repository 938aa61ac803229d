apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: database
  namespace: shop
spec:
  podSelector:
    matchLabels: {app: database}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: basket}
      ports: [{port: 5432}]
