apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: envoy}
spec:
  controllerName: example.com/gateway
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: front, namespace: edge}
spec:
  gatewayClassName: envoy
  allowedListeners: {namespaces: {from: Same}}
  listeners:
    - {name: plain, port: 80, protocol: HTTP}
    - {name: secure, port: 443, protocol: HTTPS, tls: {certificateRefs: [{name: front}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: closed, namespace: edge}
spec:
  gatewayClassName: enovy #! missing-reference
  listeners: [{name: plain, port: 80, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: both, namespace: edge}
spec:
  hostnames: [a.example.com]
  parentRefs: [{name: front}] #! redirect-loop
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: plain, namespace: edge}
spec:
  hostnames: [b.example.com]
  parentRefs: [{name: front, sectionName: plain}]
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: moved, namespace: edge}
spec:
  hostnames: [c.example.com]
  parentRefs: [{name: front}]
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https, hostname: www.example.com}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: same-host, namespace: edge}
spec:
  hostnames: [d.example.com]
  parentRefs: [{name: front, sectionName: plain}] #! redirect-loop
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {hostname: d.example.com}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: other-port, namespace: edge}
spec:
  hostnames: [e.example.com]
  parentRefs: [{name: front}]
  rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https, port: 9443}}]}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: team, namespace: edge}
spec:
  parentRef: {name: front}
  listeners: [{name: extra, port: 8080, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: guest, namespace: shop}
spec:
  parentRef: {name: front, namespace: edge} #! route-not-allowed
  listeners: [{name: extra, port: 8080, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: unasked, namespace: edge}
spec:
  parentRef: {name: closed} #! route-not-allowed
  listeners: [{name: extra, port: 8080, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: ListenerSet
metadata: {name: lost, namespace: edge}
spec:
  parentRef: {name: frnot} #! missing-parent
  listeners: [{name: extra, port: 8080, protocol: HTTP}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: on-set, namespace: edge}
spec:
  hostnames: [f.example.com]
  parentRefs: [{group: gateway.networking.k8s.io, kind: ListenerSet, name: team, sectionName: extra}]
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: no-section, namespace: edge}
spec:
  parentRefs: [{group: gateway.networking.k8s.io, kind: ListenerSet, name: team, sectionName: plain}] #! missing-parent
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: outsider, namespace: shop}
spec:
  parentRefs: [{group: gateway.networking.k8s.io, kind: ListenerSet, name: team, namespace: edge}] #! route-not-allowed
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: no-set, namespace: edge}
spec:
  parentRefs: [{group: gateway.networking.k8s.io, kind: ListenerSet, name: taem}] #! missing-parent
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: kind, namespace: edge}
spec:
  parentRefs: [{kind: Gatewy, name: front}] #! missing-parent
  rules: [{}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: backends, namespace: edge}
spec:
  hostnames: [g.example.com]
  parentRefs: [{name: front}]
  rules:
    - backendRefs:
        - {kind: Deployment, name: web, port: 80} #! missing-backend
        - {kind: service, name: web, port: 80} #! missing-backend
        - {kind: Backend, name: web} #! missing-backend
        - {group: gateway.envoyproxy.io, kind: Backend, name: web}
