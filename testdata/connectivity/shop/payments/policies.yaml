apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default-deny, namespace: payments}
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
      ports:
        - {port: 53, protocol: UDP}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: charges, namespace: payments}
spec:
  podSelector:
    matchLabels: {app: charges}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: shop}
          podSelector:
            matchLabels: {app: orders}
      ports:
        - port: https
  egress:
    - to:
        - podSelector:
            matchLabels: {app: ledger}
      ports:
        - port: 5432
    - to:
        - ipBlock:
            cidr: 203.0.113.0/24
      ports:
        - port: 443
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: ledger, namespace: payments}
spec:
  podSelector:
    matchLabels: {app: ledger}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: charges}
      ports:
        - port: 5432
