# No package has this kind.
kinds:
- apiVersion: k8s.cni.cncf.io/v1
  kind: NetworkAttachmentDefinition
  root: {types: [object], fields: {spec: {types: [object], fields: {config: string}}}}
