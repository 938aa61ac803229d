resources: [../base, names.yaml]
components: [../proxy]
namespace: shop
namePrefix: prod-
commonAnnotations: {example.com/owner: team}
images:
- {name: "registry.example.com:5000/web", newTag: "2"}
- {name: proxy, newName: registry.example.com/proxy, digest: "sha256:abababababababababababababababababababababababababababababababab"}
replicas:
- {name: web, count: 3}
configMapGenerator:
- {name: settings, behavior: merge, literals: [LEVEL=warn]}
patches:
- path: web.yaml
replacements:
- source: {kind: ConfigMap, name: names, fieldPath: data.host}
  targets:
  - select: {kind: Deployment}
    fieldPaths: ["spec.template.spec.containers.[name=web].env.[name=HOST].value"]
  - select: {kind: Backup}
    fieldPaths: [spec.options.bucket]
