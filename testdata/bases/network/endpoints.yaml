apiVersion: v1
kind: Endpoints
metadata: {name: legacy, namespace: shop}
subsets:
- addresses:
  - ip: 192.0.2.21
    hostname: ftp-0
    nodeName: node-a.example.com
    targetRef: {apiVersion: v1, kind: Pod, name: ftp-0, namespace: shop, uid: 6d1c2b1e-0b5f-4a57-9b0e-3f6a1c9d7e21, resourceVersion: "12", fieldPath: "spec.containers{ftp}"}
  notReadyAddresses: [{ip: "2001:db8::22", hostname: ftp-1, nodeName: node-b}]
  ports:
  - {name: control, port: 21, protocol: TCP, appProtocol: ftp}
  - {name: data, port: 20}
- addresses: [{ip: 192.0.2.23}]
  ports: [{port: 69, protocol: UDP}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: legacy-v4, namespace: shop, labels: {kubernetes.io/service-name: legacy}}
addressType: IPv4
endpoints:
- addresses: [192.0.2.21, 192.0.2.22]
  conditions: {ready: true, serving: true, terminating: false}
  hostname: ftp-0
  nodeName: node-a
  zone: north-1
  deprecatedTopology: {topology.kubernetes.io/region: north}
  hints: {forZones: [{name: north-1}, {name: north-2}], forNodes: [{name: node-a}]}
  targetRef: {kind: Pod, name: ftp-0, namespace: shop}
ports:
- {name: control, port: 21, protocol: TCP, appProtocol: example.com/ftp}
- {name: "", port: 69, protocol: UDP}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: legacy-v6, namespace: shop}
addressType: IPv6
endpoints: [{addresses: ["2001:db8::21"]}]
ports: [{name: control}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: legacy-names, namespace: shop}
addressType: FQDN
endpoints: [{addresses: [ftp.example.com]}]
