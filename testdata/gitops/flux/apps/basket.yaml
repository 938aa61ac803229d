apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: basket
spec:
  path: ./workloads/basket
  dependsOn: [{name: database}]
  components: [../../components/volume]
  images:
    - {name: basket, newName: registry.example.com/basket, newTag: "1.5"}
  postBuild:
    substitute:
      APP: basket
      REPLICAS: "3"
      CAPACITY: 10Gi
      ZONE: eu.example.com
      EMPTY: ""
