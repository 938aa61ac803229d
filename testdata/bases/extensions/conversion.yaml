apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: glazes.pottery.k8s.io
  annotations:
    api-approved.kubernetes.io: unapproved, an example
spec:
  group: pottery.k8s.io
  scope: Cluster
  names: {kind: Glaze, plural: glazes}
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions: [v1, v2]
      clientConfig:
        service: {name: convert, namespace: pottery, path: /convert, port: 8443}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          recipe:
            type: object
            default: {cone: 6}
            required: [cone]
            properties:
              cone: {type: integer, maximum: 14}
