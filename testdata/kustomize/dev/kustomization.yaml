bases: [../base]
nameSuffix: -dev
labels:
- pairs: {stage: dev}
openapi: {path: types.json}
sortOptions: {order: fifo}
buildMetadata: [originAnnotations]
generators:
- |
  apiVersion: builtin
  kind: ConfigMapGenerator
  metadata: {name: flags}
  literals: [DEBUG=true]
transformers: [namespace.yaml]
patchesStrategicMerge:
- |
  apiVersion: example.com/v1
  kind: Backup
  metadata: {name: nightly}
  spec:
    targets: [{name: west, keep: 1}]
patchesJson6902:
- target: {version: v1, kind: Service, name: web}
  patch: '[{"op": "replace", "path": "/spec/ports/0/port", "value": 8000}]'
