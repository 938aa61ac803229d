apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: storefront
  namespace: shop
  annotations: {kubernetes.io/ingress.class: public}
spec:
  ingressClassName: public
  defaultBackend: {service: {name: not-found, port: {number: 8080}}}
  tls:
  - {hosts: [shop.example.com, "*.shop.example.com"], secretName: shop-tls}
  rules:
  - host: shop.example.com
    http:
      paths:
      - {path: /cart, pathType: Prefix, backend: {service: {name: cart, port: {name: http}}}}
      - {path: /robots.txt, pathType: Exact, backend: {service: {name: web, port: {number: 80}}}}
      - path: /assets
        pathType: ImplementationSpecific
        backend: {resource: {apiGroup: storage.example.com, kind: Bucket, name: assets}}
  - host: "*.shop.example.com"
    http:
      paths:
      - {pathType: ImplementationSpecific, backend: {service: {name: tenants, port: {number: 443}}}}
status:
  loadBalancer:
    ingress:
    - {ip: 192.0.2.10, hostname: lb.example.com, ports: [{port: 443, protocol: TCP, error: example.com/Pending}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: maintenance, namespace: shop}
spec:
  defaultBackend: {resource: {kind: ConfigMap, name: maintenance-page}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: any-host, namespace: blog}
spec:
  rules:
  - http:
      paths: [{path: /, pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: public
  annotations: {ingressclass.kubernetes.io/is-default-class: "true"}
spec:
  controller: example.com/edge-controller
  parameters: {apiGroup: edge.example.com, kind: EdgeSettings, name: public, scope: Cluster}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: internal}
spec:
  controller: example.com/edge/internal
  parameters: {kind: ConfigMap, name: internal-edge, scope: Namespace, namespace: edge}
