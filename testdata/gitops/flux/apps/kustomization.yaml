namespace: flux-system
resources:
  - basket.yaml
  - database.yaml
