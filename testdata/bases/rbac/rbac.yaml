apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "shop:deployer", namespace: shop}
rules:
- {apiGroups: ["", apps], resources: [pods/log, deployments], resourceNames: [web], verbs: [get, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scraper, labels: {example.com/aggregate-to-monitoring: "true"}}
rules:
- {apiGroups: ["*"], resources: [nodes/metrics], verbs: [get]}
- {nonResourceURLs: [/metrics, /healthz/*], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: monitoring}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {example.com/aggregate-to-monitoring: "true"}
    matchExpressions: [{key: stage, operator: NotIn, values: [dev]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deployers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "shop:deployer"}
subjects:
- {kind: ServiceAccount, name: builder, apiGroup: ""}
- {kind: User, name: release@example.com, apiGroup: rbac.authorization.k8s.io}
- {kind: Group, name: "oidc:shop"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scrapers}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scraper}
subjects:
- {kind: ServiceAccount, name: scraper, namespace: monitoring}
- {kind: Group, name: "system:monitoring", apiGroup: rbac.authorization.k8s.io}
