# Valid objects of bundled kinds. A real server with the real CRDs judges their mutants, and kubevet has only its catalogue.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec:
  gatewayClassName: public
  addresses: [{type: IPAddress, value: 192.0.2.10}]
  infrastructure: {labels: {team: web}}
  listeners:
  - name: https
    hostname: "*.example.com"
    port: 443
    protocol: HTTPS
    tls: {mode: Terminate, certificateRefs: [{kind: Secret, name: edge-tls}]}
    allowedRoutes:
      kinds: [{kind: HTTPRoute}]
      namespaces: {from: Selector, selector: {matchLabels: {public: "true"}}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: shop}
spec:
  parentRefs: [{name: shared, namespace: gateways, sectionName: https}]
  hostnames: [shop.example.com]
  rules:
  - matches:
    - path: {type: PathPrefix, value: /cart}
      method: POST
      headers: [{type: Exact, name: x-canary, value: "1"}]
    filters:
    - type: RequestHeaderModifier
      requestHeaderModifier: {set: [{name: x-shop, value: cart}], remove: [cookie]}
    timeouts: {request: 10s}
    backendRefs: [{name: cart, port: 8080, weight: 3}]
  - filters:
    - type: RequestRedirect
      requestRedirect: {scheme: https, statusCode: 301}
