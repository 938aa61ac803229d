# Each peer opens what the other leaves out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: peers}
spec:
  podSelector: {}
  ingress:
    - from:
        - ipBlock: {cidr: 0.0.0.0/0, except: [192.0.2.0/24]}  #! except-reopened
        - ipBlock: {cidr: 0.0.0.0/0, except: [198.51.100.0/24]}  #! except-reopened
---
# A policy for all pods opens it for these.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: policies}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
    - from:
        - ipBlock: {cidr: "2001:db8::/32", except: ["2001:db8:1::/48"]}  #! except-reopened
      ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: policies}
spec:
  podSelector: {}
  ingress:
    - ports: [{port: 400, endPort: 500}]
---
# A part of the range, some of the ports, other pods, or the other direction.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: deliberate}
spec:
  podSelector: {matchLabels: {app: web}}
  egress:
    - to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]
    - to: [{ipBlock: {cidr: 10.1.0.0/16}}]
    - to: [{ipBlock: {cidr: 10.0.0.0/8}}]
      ports: [{port: 443}]
    - ports: [{port: 53, protocol: UDP}]
  ingress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: deliberate}
spec:
  podSelector: {matchLabels: {app: admin}}
  egress: [{}]
---
# A `name` label that the namespace lacks, has, or may have.
apiVersion: v1
kind: Namespace
metadata: {name: plain}
---
apiVersion: v1
kind: Namespace
metadata: {name: labelled, labels: {name: labelled}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: names}
spec:
  podSelector: {}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {name: plain}}  #! namespace-name-label
        - namespaceSelector: {matchLabels: {namespace: kube-system}}  #! namespace-name-label
        - namespaceSelector: {matchLabels: {name: labelled}}
        - namespaceSelector: {matchLabels: {name: kube-system}}
        - namespaceSelector: {matchLabels: {name: unseen}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: plain}}
