apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: orders-db, namespace: shop, labels: {team: orders}}
spec:
  podSelector:
    matchLabels: {app: orders-db}
    matchExpressions:
    - {key: tier, operator: In, values: [data, cache]}
    - {key: example.com/quarantined, operator: DoesNotExist}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - ipBlock: {cidr: 172.20.0.0/16, except: [172.20.4.0/24, 172.20.255.255/32]}
    - namespaceSelector:
        matchLabels: {kubernetes.io/metadata.name: reports}
        matchExpressions: [{key: stage, operator: NotIn, values: [dev]}]
      podSelector:
        matchLabels: {app: exporter}
        matchExpressions: [{key: version, operator: Exists}]
    ports:
    - {protocol: TCP, port: 5432}
    - {port: metrics}
    - {protocol: SCTP, port: 9000, endPort: 9010}
  egress:
  - to:
    - ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8:ff::/48"]}
    - ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}
    ports: [{protocol: TCP, port: 30000, endPort: 32767}]
  - to:
    - namespaceSelector: {}
      podSelector: {matchLabels: {k8s-app: kube-dns}}
    ports: [{protocol: UDP, port: 53}, {protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: deny-ingress, namespace: locked}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: same-namespace, namespace: open}
spec:
  podSelector: {}
  ingress: [{from: [{podSelector: {}}]}]
  egress: [{}]
