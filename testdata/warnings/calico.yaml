# What Calico refuses.
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata: {name: refused, namespace: refused}
spec:
  selector: app = 'web'  #! invalid-selector
  ingress:
    - action: allow  #! unsupported-value
    - action: Allow
      source: {selector: "app in ('a', 'b')"}  #! invalid-selector
      destination: {ports: [80]}  #! required-field
    - action: Allow
      protocol: TCP
      source:
        nets:
          - 10.0.0.0/8
          - 2001:db8::/32  #! ip-family
          - 10.0.0.0/33  #! invalid-address
      destination:
        ports:
          - "8010:8000"  #! port-range
          - 8000-8010  #! port-range
          - 70000  #! port-range
          - "8000:8010"
          - http
---
apiVersion: crd.projectcalico.org/v1
kind: NetworkPolicy
metadata: {name: stored, namespace: refused}
spec:
  types: [Ingress]
  selector: "all()\n"  #! invalid-selector
---
# Selectors.
apiVersion: v1
kind: Pod
metadata: {name: prometheus, namespace: watch, labels: {app: prometheus}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: v1
kind: Pod
metadata: {name: storefront, namespace: shop, labels: {app: storefront}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: projectcalico.org/v3
kind: GlobalNetworkPolicy
metadata: {name: misspelt}
spec:
  selector: app == 'storefrnt'  #! selector-matches-nothing
---
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata: {name: peers, namespace: shop}
spec:
  selector: app == 'storefront'
  ingress:
    - {action: Allow, source: {selector: app == 'prometheus'}}  #! selector-matches-nothing
    - {action: Allow, source: {selector: app == 'prometheus', namespaceSelector: all()}}
    - {action: Allow, source: {selector: app == 'deployed-from-elsewhere'}}
  egress:  #! dns-blocked
    - {action: Allow, protocol: TCP, destination: {ports: [53, 443]}}
---
# The order of rules, and of policies.
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata: {name: first, namespace: order}
spec:
  order: 10
  ingress:
    - {action: Log}
    - {action: Deny, source: {nets: [192.0.2.0/25]}}
    - {action: Allow, source: {nets: [192.0.2.0/24]}}
    - {action: Deny, source: {nets: [192.0.2.128/25]}}  #! shadowed-rule
    - {action: Allow, source: {nets: [192.0.2.128/26]}}
    - {action: Deny, protocol: TCP, destination: {ports: ["1:1024"]}}
---
apiVersion: projectcalico.org/v3
kind: NetworkPolicy
metadata: {name: second, namespace: order}
spec:
  order: 20
  selector: app == 'web'
  ingress:
    - {action: Allow, protocol: TCP, destination: {ports: [443]}}  #! shadowed-rule
    - {action: Allow, protocol: TCP, destination: {ports: [443, 8443]}}
    - {action: Allow, protocol: TCP, destination: {ports: [https]}}
