# Services and their ports.
apiVersion: v1
kind: Service
metadata: {name: store, namespace: backends}
spec:
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Service
metadata: {name: outside, namespace: backends}
spec:
  ports: [{port: 80}]
  type: ExternalName
  externalName: example.com
---
apiVersion: v1
kind: Service
metadata: {name: ledger, namespace: elsewhere}
spec:
  ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a, namespace: backends}
spec:
  ingressClassName: nginx
  rules:
    - host: backends.example.com
      http:
        paths:
          - {path: "/a", pathType: Prefix, backend: {service: {name: store, port: {number: 80}}}}
          - {path: "/b", pathType: Prefix, backend: {service: {name: store, port: {name: http}}}}
          - {path: "/c", pathType: Prefix, backend: {service: {name: store, port: {number: 8080}}}}  #! missing-backend-port
          - {path: "/d", pathType: Prefix, backend: {service: {name: store, port: {name: web}}}}  #! missing-backend-port
          - {path: "/e", pathType: Prefix, backend: {service: {name: stroe, port: {number: 80}}}}  #! missing-backend
          - {path: "/f", pathType: Prefix, backend: {service: {name: ledger, port: {number: 80}}}}  #! missing-backend
          - {path: "/g", pathType: Prefix, backend: {service: {name: outside, port: {number: 443}}}}
          - {path: "/h", pathType: Prefix, backend: {service: {name: stor, port: {name: use-annotation}}}}
          - {path: "/i", pathType: Prefix, backend: {service: {name: deployed-elsewhere, port: {number: 80}}}}
---
# Patterns, and literal paths that resemble them.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a, namespace: paths}
spec:
  ingressClassName: nginx
  rules:
    - host: paths.example.com
      http:
        paths:
          - {path: "/a/*", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}  #! regex-path
          - {path: "/b/[0-9]+", pathType: Exact, backend: {service: {name: web, port: {number: 80}}}}  #! regex-path
          - {path: "/c/(.*)", pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}
          - {path: "/c++/$metadata", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: b, namespace: paths, annotations: {nginx.org/path-regex: case_sensitive}}
spec:
  ingressClassName: nginx
  rules:
    - host: patterns.example.com
      http:
        paths:
          - {path: "/a/(.*)", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
# TLS hosts, with wildcards on either side.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a, namespace: tls}
spec:
  ingressClassName: nginx
  tls:
    - hosts: [a.example.org]  #! unused-tls-host
  rules:
    - host: a.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: b, namespace: tls}
spec:
  ingressClassName: nginx
  tls:
    - hosts: ["*.example.net"]  #! unused-tls-host
  rules:
    - host: b.deep.example.net
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: c, namespace: tls}
spec:
  ingressClassName: nginx
  tls:
    - hosts: ["*.example.com", example.com]
  rules:
    - host: c.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: d, namespace: tls}
spec:
  ingressClassName: nginx
  tls:
    - hosts: [www.d.example.com]
  rules:
    - host: "*.d.example.com"
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: e, namespace: tls, annotations: {cert-manager.io/issuer: acme}}
spec:
  ingressClassName: nginx
  tls:
    - hosts: [e.example.com, www.e.example.com]
  rules:
    - host: e.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: f, namespace: tls}
spec:
  ingressClassName: nginx
  tls:
    - hosts: [f.example.com, www.f.example.com]  #! unused-tls-host
  rules:
    - host: f.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
# A host apart from its paths, and a host alone.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: a, namespace: dashes}
spec:
  ingressClassName: nginx
  rules:
    - host: split.example.com
    - http:  #! split-ingress-rule
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: b, namespace: dashes}
spec:
  ingressClassName: nginx
  rules:
    - host: old.example.com
    - host: new.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
# One host and path twice. A canary, another class, another type and the same backend are fine.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: first, namespace: claims}
spec:
  ingressClassName: nginx
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: second, namespace: claims}
spec:
  ingressClassName: nginx
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}  #! conflicting-paths
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: canary, namespace: claims, annotations: {nginx.ingress.kubernetes.io/canary: "true"}}
spec:
  ingressClassName: nginx
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: private, namespace: claims}
spec:
  ingressClassName: private
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: blog, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: exact, namespace: claims}
spec:
  ingressClassName: nginx
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Exact, backend: {service: {name: blog, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: same, namespace: claims}
spec:
  ingressClassName: nginx
  rules:
    - host: claims.example.com
      http:
        paths:
          - {path: "/", pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
---
# Two defaults.
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: a, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
spec: {controller: example.com/c}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: b, annotations: {ingressclass.kubernetes.io/is-default-class: "false"}}
spec: {controller: example.com/c}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: c, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}  #! multiple-default-classes
spec: {controller: example.com/c}
