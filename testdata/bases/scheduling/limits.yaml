apiVersion: v1
kind: LimitRange
metadata: {name: sizes, namespace: limited}
spec:
  limits:
  - type: Container
    min: {cpu: 100m, memory: 32Mi}
    defaultRequest: {cpu: 200m, memory: 128Mi, example.com/gpu: 1}
    default: {cpu: 500m, memory: 256Mi, example.com/gpu: 1}
    max: {cpu: 2, memory: 4Gi, ephemeral-storage: 10Gi}
    maxLimitRequestRatio: {cpu: 10}
  - {type: Pod, min: {cpu: 100m}, max: {cpu: 8, memory: 16Gi}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 100Gi}}
  - {type: example.com/Image, max: {storage: 2Gi}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: totals, namespace: limited}
spec:
  hard:
    cpu: 20
    limits.memory: 64Gi
    requests.storage: 1Ti
    requests.hugepages-2Mi: 1Gi
    requests.example.com/gpu: 4
    pods: 50
    services.loadbalancers: 2
    count/deployments.apps: 20
    fast.storageclass.storage.k8s.io/requests.storage: 200Gi
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: scoped, namespace: limited}
spec:
  hard: {pods: 10, requests.cpu: 4, memory: 8Gi}
  scopes: [NotTerminating, NotBestEffort]
  scopeSelector:
    matchExpressions:
    - {scopeName: PriorityClass, operator: In, values: [business-hours]}
    - {scopeName: CrossNamespacePodAffinity, operator: Exists}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: leftovers, namespace: limited}
spec:
  hard: {pods: 3}
  scopes: [BestEffort, Terminating]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: gold-disks, namespace: limited}
spec:
  hard: {persistentvolumeclaims: 3, requests.storage: 100Gi}
  scopeSelector: {matchExpressions: [{scopeName: VolumeAttributesClass, operator: In, values: [gold]}]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: business-hours}
value: 1000
globalDefault: false
preemptionPolicy: Never
description: Work that customers wait for.
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandboxed}
handler: sandbox
overhead: {podFixed: {cpu: 50m, memory: 32Mi}}
scheduling:
  nodeSelector: {example.com/sandbox: "true"}
  tolerations: [{key: example.com/sandbox, operator: Exists, effect: NoSchedule}]
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader, namespace: apps}
spec: {holderIdentity: web-0, leaseDurationSeconds: 15, leaseTransitions: 2, renewTime: "2025-03-01T09:00:00.000000Z"}
