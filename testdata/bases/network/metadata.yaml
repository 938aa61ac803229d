apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {pod-security.kubernetes.io/enforce: baseline, stage: prod}
  annotations: {example.com/owner: orders team}
  finalizers: [example.com/archive]
spec:
  finalizers: [kubernetes, example.com/drain]
status:
  phase: Active
  conditions: [{type: NamespaceContentRemaining, status: "False", reason: ContentRemoved, message: none, lastTransitionTime: "2025-03-01T09:00:00Z"}]
---
apiVersion: v1
kind: Namespace
metadata: {generateName: preview-}
---
apiVersion: v1
kind: Binding
metadata: {name: cart-0, namespace: shop, labels: {scheduler: custom}}
target: {apiVersion: v1, kind: Node, name: node-a, namespace: shop, uid: 0c7e5a52-44d1-4c0b-8a39-5b2f7e6d1a90, resourceVersion: "7", fieldPath: spec}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: exported.from-cluster
  generateName: exported-
  namespace: exported
  uid: 9a4f0c3d-7e21-4b6a-8d15-2c0e9f7b3a64
  selfLink: /apis/networking.k8s.io/v1/namespaces/exported/networkpolicies/exported.from-cluster
  generation: 3
  creationTimestamp: "2025-03-01T09:00:00Z"
  deletionTimestamp: "2025-03-02T09:00:00+01:00"
  deletionGracePeriodSeconds: 30
  labels: {app.kubernetes.io/name: exported, empty: ""}
  annotations: {Example.com/Note: "any text: even this", plain: ""}
  finalizers: [foregroundDeletion, example.com/cleanup]
  ownerReferences:
  - {apiVersion: apps/v1, kind: Deployment, name: operator, uid: 1b8d6e47-3c92-4f05-a7e1-6d4c2b9f0e83, controller: true, blockOwnerDeletion: true}
  - {apiVersion: v1, kind: ConfigMap, name: inventory, uid: 5e2a9c10-8f63-47db-b094-7a1d3e6c5f28, controller: false}
  managedFields:
  - manager: deployer
    operation: Apply
    apiVersion: networking.k8s.io/v1
    time: "2025-03-01T09:00:00Z"
    fieldsType: FieldsV1
    fieldsV1: {"f:spec": {"f:podSelector": {}}}
    subresource: status
spec:
  podSelector: {}
---
apiVersion: v1
kind: Service
metadata:
  generateName: preview-
  namespace: exported
  generation: 1
  resourceVersion: ""
  finalizers: [orphan, service.kubernetes.io/load-balancer-cleanup]
  ownerReferences: [{apiVersion: example.com/v1, kind: Preview, name: pr-7, uid: 3f9b7d25-1a48-4e6c-92d0-8c5e4a7b1f36}]
spec:
  ports: [{port: 80}]
