apiVersion: v1
kind: Service
metadata: {name: cart, namespace: shop}
spec:
  type: ClusterIP
  selector: {app: cart, example.com/track: stable}
  clusterIP: 10.96.8.20
  clusterIPs: [10.96.8.20, "fd00:10:96::820"]
  ipFamilies: [IPv4, IPv6]
  ipFamilyPolicy: RequireDualStack
  internalTrafficPolicy: Local
  sessionAffinity: ClientIP
  sessionAffinityConfig: {clientIP: {timeoutSeconds: 600}}
  trafficDistribution: PreferClose
  ports:
  - {name: http, port: 80, targetPort: web, protocol: TCP, appProtocol: kubernetes.io/h2c}
  - {name: quic, port: 80, targetPort: 8443, protocol: UDP}
---
apiVersion: v1
kind: Service
metadata: {name: peers, namespace: shop}
spec:
  clusterIP: None
  clusterIPs: [None]
  publishNotReadyAddresses: true
  selector: {app: queue}
  ports: [{port: 4369}]
---
apiVersion: v1
kind: Service
metadata: {name: manual, namespace: shop}
spec:
  clusterIP: None
  ipFamilies: [IPv6]
  ipFamilyPolicy: SingleStack
---
apiVersion: v1
kind: Service
metadata: {name: legacy, namespace: shop}
spec:
  externalIPs: [192.0.2.40, "2001:db8::40"]
  externalTrafficPolicy: Cluster
  ports: [{port: 21, protocol: TCP}]
---
apiVersion: v1
kind: Service
metadata: {name: game, namespace: arcade}
spec:
  type: NodePort
  selector: {app: game}
  externalTrafficPolicy: Local
  sessionAffinity: None
  ports:
  - {name: play, port: 7777, nodePort: 30777, protocol: UDP}
  - {name: lobby, port: 7778, nodePort: 30778, targetPort: 8080}
---
apiVersion: v1
kind: Service
metadata: {name: edge, namespace: edge}
spec:
  type: LoadBalancer
  selector: {app: edge}
  loadBalancerClass: example.com/metal
  loadBalancerIP: 192.0.2.50
  loadBalancerSourceRanges: [198.51.100.0/24, "2001:db8::/32"]
  allocateLoadBalancerNodePorts: false
  externalTrafficPolicy: Local
  healthCheckNodePort: 31900
  ipFamilyPolicy: PreferDualStack
  ports:
  - {name: https, port: 443, targetPort: 8443, nodePort: 31443, appProtocol: https}
  - {name: signalling, port: 3868, protocol: SCTP}
status:
  loadBalancer:
    ingress:
    - {ip: 192.0.2.50, ipMode: VIP, hostname: edge.example.com, ports: [{port: 443, protocol: TCP, error: Pending}]}
  conditions:
  - {type: Ready, status: "True", reason: Provisioned, message: ready, observedGeneration: 1, lastTransitionTime: "2025-03-01T09:00:00Z"}
---
apiVersion: v1
kind: Service
metadata:
  name: office-only
  namespace: edge
  annotations:
    service.beta.kubernetes.io/load-balancer-source-ranges: 192.0.2.0/24,198.51.100.0/24
    service.kubernetes.io/topology-mode: Auto
spec:
  type: LoadBalancer
  ports: [{port: 22}]
---
apiVersion: v1
kind: Service
metadata: {name: payments, namespace: shop}
spec:
  type: ExternalName
  externalName: payments.example.com
