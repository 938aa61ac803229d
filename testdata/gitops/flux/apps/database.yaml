apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: database
spec:
  path: ./workloads/database
  nameSuffix: -main
  patches:
    - target: {kind: Deployment}
      patch: |-
        - op: add
          path: /spec/replicas
          value: 1
