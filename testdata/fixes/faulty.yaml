# Every mistake here has a fix.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: db
  labels: {country: no, release: 1.10}   # read as false and 1.1
spec:
  # who may come in
  ingress:
  - from:
    - ipBlock: &office
        cidr: '10.0.0.1/16'
    ports:
    - protocol: 'tcp'
      port: "5432"
  egres:
  - to: [{ipBlock: *office}]
    ports: [{protocol: udp, port: 53}]
---
apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: db}
spec:
  minAvailable: 1
  selector: {matchLabels: {app: db}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: new}
spec:
  rules:
  - host: new.example.com
    http:
      paths:
      - path: /a
        pathType: prefix
        backend: {service: {name: web, port: {number: 80}}}
      - path: /b
        backend: {service: {name: web, port: {number: 80}}}
---
apiVersion: extensions/v1beta1
kind: Ingress
metadata: {name: old}
spec:
  backend: {serviceName: fallback, servicePort: 80}
  rules:
  - host: old.example.com
    http:
      paths:
      - path: /
        # the shop
        backend: &shop
          serviceName: web # not the API
          servicePort: http
      - backend:
            servicePort: 80
            serviceName: "api"
        path: /api
      - path: /shop
        backend: *shop
