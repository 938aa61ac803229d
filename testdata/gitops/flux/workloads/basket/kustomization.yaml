namespace: replaced
resources:
  - deployment.yaml
  - settings.yaml
images:
  - {name: basket, newName: registry.example.com/basket, newTag: "1.4"}
