apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: default-deny, namespace: shop}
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
metadata: {name: web, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: web}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: edge}
          podSelector:
            matchLabels: {app: gateway}
      ports:
        - port: http
  egress:
    - to:
        - podSelector:
            matchLabels: {app: api}
      ports:
        - port: http
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: api, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: api}
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: edge}
          podSelector:
            matchLabels: {app: gateway}
        - podSelector:
            matchLabels: {app: web}
      ports:
        - port: http
  egress:
    - to:
        - podSelector:
            matchLabels: {app: cart}
        - podSelector:
            matchLabels: {app: catalog}
        - podSelector:
            matchLabels: {app: orders}
      ports:
        - port: grpc
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: cart, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: cart}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: api}
      ports:
        - port: grpc
  egress:
    - to:
        - podSelector:
            matchLabels: {app: cache}
      ports:
        - port: 6379
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: catalog, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: catalog}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: api}
      ports:
        - port: grpc
  egress:
    - to:
        - podSelector:
            matchLabels: {app: db}
      ports:
        - port: 5432
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: orders, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: orders}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: api}
      ports:
        - port: grpc
  egress:
    - to:
        - podSelector:
            matchLabels: {app: db}
      ports:
        - port: 5432
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: payments}
          podSelector:
            matchLabels: {app: charges}
      ports:
        - port: 8443
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: cache, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: cache}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: cart}
      ports:
        - port: 6379
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db, namespace: shop}
spec:
  podSelector:
    matchLabels: {app: db}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: catalog}
        - podSelector:
            matchLabels: {app: orders}
      ports:
        - port: 5432
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: analytics}
          podSelector:
            matchLabels: {app: reports}
      ports:
        - port: 5432
