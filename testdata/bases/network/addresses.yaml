apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: second-range}
spec:
  cidrs: [10.200.0.0/16, "fd00:200::/112"]
status:
  conditions: [{type: Ready, status: "True", reason: Created, message: ready, lastTransitionTime: "2025-03-01T09:00:00Z"}]
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: third-range}
spec:
  cidrs: [10.201.0.0/24]
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 10.200.0.7}
spec:
  parentRef: {group: "", resource: services, namespace: shop, name: cart}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: "fd00:200::7"}
spec:
  parentRef: {group: gateway.networking.k8s.io, resource: gateways, name: edge}
