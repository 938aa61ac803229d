# Rules of a direction that is left out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: types}
spec:
  podSelector: {}
  policyTypes: [Egress]
  ingress: [{}]  #! ignored-policy-rules
  egress: [{}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: types}
spec:
  podSelector: {}
  policyTypes: [Ingress]
  egress: []
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: c, namespace: types}
spec:
  podSelector: {}
  egress: [{}]
---
# A bare dash, and a label without a value.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: nulls}
spec:
  podSelector: {}
  ingress:
    -  #! null-rule
    - {}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: nulls}
spec:
  podSelector: {}
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app:  #! null-selector-value
              tier: ""
---
# The pod selector belongs to the namespace selector, in either order.
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: peers, labels: {app: web}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: v1
kind: Pod
metadata: {name: proxy, namespace: edge, labels: {app: proxy}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: peers}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: edge}}
        - podSelector: {matchLabels: {app: proxy}}  #! split-peer
    - from:
        - podSelector: {matchLabels: {app: proxy}}  #! split-peer
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: edge}}
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
        - podSelector: {matchLabels: {app: prometheus}}  #! split-peer
    - from:
        - namespaceSelector: {}
        - podSelector: {matchLabels: {app: scraper}}  #! split-peer
---
# Separate peers that both match, or that nothing ties together.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: peers}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: edge}}
        - podSelector: {matchLabels: {app: web}}
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: edge}}
        - podSelector: {matchLabels: {app: deployed-elsewhere}}
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: edge}}
        - podSelector: {}
---
# Ports that belong to the peers above them.
apiVersion: v1
kind: Pod
metadata: {name: api, namespace: rules, labels: {app: api}}
spec: {containers: [{name: c, image: c, ports: [{name: http, containerPort: 8080}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: client, namespace: rules, labels: {app: client}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: v1
kind: Pod
metadata: {name: both, namespace: rules, labels: {app: both}}
spec: {containers: [{name: c, image: c, ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]}]}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: rules}
spec:
  podSelector: {matchLabels: {app: api}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: client}}}]
    - ports: [{port: http}]  #! split-rule
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: rules}
spec:
  podSelector: {matchLabels: {app: client}}
  egress:
    - to: [{podSelector: {matchLabels: {app: api}}}]
    - ports: [{port: 8080}]  #! split-rule
    - ports: [{port: 53, protocol: UDP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: c, namespace: rules}
spec:
  podSelector: {matchLabels: {app: postgres}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: client}}}]
    - ports: [{port: 5432}]  #! split-rule
---
# One of several ports for everyone, a rule for DNS, and a namespace that is open within.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: d, namespace: rules}
spec:
  podSelector: {matchLabels: {app: both}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: client}}}]
    - ports: [{port: 9090}]
  egress:
    - to: [{podSelector: {matchLabels: {app: api}}}]
    - ports: [{port: 53, protocol: UDP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: e, namespace: rules}
spec:
  podSelector: {matchLabels: {app: api}}
  ingress:
    - from: [{podSelector: {}}]
    - ports: [{port: 8080}]
