apiVersion: v1
kind: ConfigMap
metadata:
  name: names
  annotations: {config.kubernetes.io/local-config: "true"}
data:
  host: shop.example.com
