nameReference:
- kind: Secret
  fieldSpecs:
  - {kind: Backup, path: spec/credentials}
