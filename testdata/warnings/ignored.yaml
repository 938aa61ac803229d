# A repeated key, and a merge above and below a key.
apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: text}
data:
  k: a
  k: b  #! duplicate-key
  same: a
  same: a
---
apiVersion: v1
kind: ConfigMap
metadata: {name: b, namespace: text, labels: &base {tier: basic}}
data:
  tier: gold  #! merge-overwrites
  <<: *base
---
apiVersion: v1
kind: ConfigMap
metadata: {name: c, namespace: text, labels: &base {tier: basic}}
data:
  <<: *base
  tier: gold
---
# A forgotten separator is one finding for each object that it loses.
apiVersion: v1
kind: ConfigMap
metadata: {name: d}
data: {k: v}
apiVersion: v1  #! duplicate-key
kind: ConfigMap
metadata: {name: e}
data: {k: v}
apiVersion: v1  #! duplicate-key
kind: ConfigMap
metadata: {name: f}
data: {k: v}
---
# An end marker with an object after it, and with nothing.
apiVersion: v1
kind: ConfigMap
metadata: {name: g}
data: {k: v}
...
apiVersion: v1  #! ignored-text
kind: ConfigMap
metadata: {name: h}
data: {k: v}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: i}
data: {k: v}
...
---
# Fields that a type of Service ignores.
apiVersion: v1
kind: Service
metadata: {name: a, namespace: fields}
spec:
  ports: [{port: 80}]
  clusterIP: None
  sessionAffinity: ClientIP  #! ignored-field
  externalIPs: [192.0.2.1]  #! ignored-field
  loadBalancerIP: 192.0.2.2  #! ignored-field
---
apiVersion: v1
kind: Service
metadata: {name: b, namespace: fields}
spec:
  ports: [{port: 80}]
  clusterIP: None
  sessionAffinity: None
---
apiVersion: v1
kind: Service
metadata: {name: c, namespace: fields}
spec:
  ports: [{port: 80}]
  externalName: example.com  #! ignored-field
---
apiVersion: v1
kind: Service
metadata: {name: d, namespace: fields}
spec:
  ports: [{port: 80}]
  type: ExternalName
  externalName: example.com
  externalIPs: [192.0.2.1]  #! ignored-field
---
# An owner twice.
apiVersion: v1
kind: ConfigMap
metadata:
  name: owned
  ownerReferences:
    - {apiVersion: v1, kind: Pod, name: a, uid: a}
    - {apiVersion: v1, kind: Pod, name: a, uid: b}
    - {apiVersion: v1, kind: Pod, name: a, uid: a}  #! duplicate-owner
