apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: wrong}
rules:
  - {apiGroups: [""], resources: [deployments], verbs: [get]} #! grants-nothing
  - {apiGroups: [""], resources: [pod], verbs: [get]} #! grants-nothing
  - {apiGroups: [""], resources: [ConfigMaps], verbs: [get]} #! grants-nothing
  - {apiGroups: [""], resources: [pvc], verbs: [get]} #! grants-nothing
  - {apiGroups: [""], resources: [pods/logs], verbs: [get]} #! grants-nothing
  - {apiGroups: [v1], resources: [secrets], verbs: [get]} #! grants-nothing
  - {apiGroups: [batch/v1], resources: [jobs], verbs: [get]} #! grants-nothing
  - {apiGroups: [networking], resources: [ingresses], verbs: [get]} #! grants-nothing
  - {apiGroups: [cert-manager.io], resources: [certificate], verbs: [get]} #! grants-nothing
  - {apiGroups: [""], resources: [nodes], verbs: [read]} #! grants-nothing
  - {apiGroups: [""], resources: [nodes], verbs: [write]} #! grants-nothing
  - {apiGroups: [example.com], resources: [widgets], verbs: [List]} #! grants-nothing
  - {apiGroups: [""], resources: [secrets], resourceNames: [shop-*], verbs: [get]} #! grants-nothing
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: right}
rules:
  - {apiGroups: ["", apps], resources: [pods, deployments, deployments/scale, nodes/stats], verbs: ["*"]}
  - {apiGroups: [extensions], resources: [ingresses], verbs: [get]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get]}
  - {apiGroups: [metrics.k8s.io], resources: [pods, nodes], verbs: [get]}
  - {apiGroups: [""], resources: [users, groups, routes], verbs: [impersonate]}
  - {apiGroups: [""], resources: [endpoint, endpoints], verbs: [get, read]}
  - {apiGroups: [example.com], resources: [fish, deployments], verbs: [approve, feed]}
  - {apiGroups: ["*"], resources: ["*", "*/scale"], verbs: [get]}
  - {apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [example.com/*], verbs: [sign]}
  - {apiGroups: [policy], resources: [podsecuritypolicies], verbs: [use]}
  - {nonResourceURLs: [/metrics], verbs: [get, post]}
