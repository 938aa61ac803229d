# Listeners of each sort.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: public, namespace: infra}
spec:
  gatewayClassName: c
  listeners:
    - {name: own, protocol: HTTP, port: 80}
    - {name: all, protocol: HTTP, port: 81, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
    - {name: raw, protocol: TCP, port: 82, allowedRoutes: {namespaces: {from: All}}}
    - name: chosen
      protocol: HTTP
      port: 83
      allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {exposed: "true"}}}}
    - name: secure
      protocol: HTTPS
      port: 443
      tls:
        certificateRefs: [{name: site, namespace: data}]  #! missing-reference-grant
---
# Parents that are not there.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: typo, namespace: shop}
spec:
  parentRefs: [{name: pubilc, namespace: infra}]  #! missing-parent
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: no-namespace, namespace: shop}
spec:
  parentRefs: [{name: public}]  #! missing-parent
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: section, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra, sectionName: https}]  #! missing-parent
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: port, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra, port: 8080}]  #! missing-parent
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: unseen, namespace: shop}
spec:
  parentRefs: [{name: deployed-elsewhere, namespace: infra}]
---
# Listeners that do not allow the route.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: own, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra, sectionName: own}]  #! route-not-allowed
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: raw, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra, sectionName: raw}]  #! route-not-allowed
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: chosen, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra, sectionName: chosen}]  #! route-not-allowed
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: any, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: home, namespace: infra}
spec:
  parentRefs: [{name: public, sectionName: own}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: unseen, namespace: undeclared}
spec:
  parentRefs: [{name: public, namespace: infra, sectionName: chosen}]
---
# Hostnames.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: apex, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra}]
  hostnames: [example.com]  #! hostname-mismatch
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: deep, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra}]
  hostnames: [example.org, a.b.example.com]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: wider, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra}]
  hostnames: ["*.com"]
---
# Backends and grants.
apiVersion: v1
kind: Service
metadata: {name: store, namespace: shop}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: granted, namespace: data}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: private, namespace: data}
spec:
  ports: [{port: 80}]
---
apiVersion: v1
kind: Secret
metadata: {name: site, namespace: data}
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: g, namespace: data}
spec:
  from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: shop}]
  to: [{group: "", kind: Service, name: granted}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: backends, namespace: shop}
spec:
  parentRefs: [{name: public, namespace: infra}]
  rules:
    - backendRefs:
        - {name: store, port: 80}
        - {name: store, namespace: shop, port: 81}  #! missing-backend-port
        - {name: stores, port: 80}  #! missing-backend
        - {name: stores, group: example.com, kind: Bucket}
        - {name: granted, namespace: data, port: 80}
        - {name: private, namespace: data, port: 80}  #! missing-reference-grant
        - {name: anything, namespace: unseen, port: 80}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: mesh, namespace: shop}
spec:
  parentRefs: [{group: "", kind: Service, name: store}]
  rules: [{backendRefs: [{name: private, namespace: data, port: 80}]}]
---
# A grant names kinds by their groups too.
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: wrong-source, namespace: archive}
spec:
  from: [{group: networking.k8s.io, kind: GRPCRoute, namespace: shop}]
  to: [{group: "", kind: Service}]
---
apiVersion: gateway.networking.k8s.io/v1beta1
kind: ReferenceGrant
metadata: {name: wrong-target, namespace: archive}
spec:
  from: [{group: gateway.networking.k8s.io, kind: GRPCRoute, namespace: shop}]
  to: [{group: serving.knative.dev, kind: Service}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: archive, namespace: shop}
spec:
  parentRefs: [{name: elsewhere}]
  rules:
    - backendRefs: [{name: records, namespace: archive, port: 80}]  #! missing-reference-grant
