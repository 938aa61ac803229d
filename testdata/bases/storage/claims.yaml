apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: restored, namespace: storage}
spec:
  accessModes: [ReadWriteOnce, ReadOnlyMany]
  volumeMode: Filesystem
  volumeName: disk-7
  storageClassName: fast
  volumeAttributesClassName: gold
  selector: {matchLabels: {disk: ssd}, matchExpressions: [{key: zone, operator: In, values: [north-1]}]}
  resources: {requests: {storage: 10Gi}, limits: {storage: 20Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: cloned, namespace: storage}
spec:
  accessModes: [ReadWriteOncePod]
  storageClassName: ""
  resources: {requests: {storage: 500M}}
  dataSource: {kind: PersistentVolumeClaim, name: restored}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: populated, namespace: storage}
spec:
  accessModes: [ReadWriteMany]
  resources: {requests: {storage: 1Ti}}
  dataSourceRef: {apiGroup: example.com, kind: Archive, name: seed, namespace: archives}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: disks.example.com
parameters: {tier: ssd, csi.storage.k8s.io/fstype: ext4}
reclaimPolicy: Retain
allowVolumeExpansion: true
volumeBindingMode: WaitForFirstConsumer
mountOptions: [discard]
allowedTopologies:
- matchLabelExpressions:
  - {key: topology.kubernetes.io/zone, values: [north-1, north-2]}
  - {key: rack, values: [a]}
- matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [south-1]}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: kubernetes.io/no-provisioner
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disks.example.com
parameters: {iops: "3000"}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disks.example.com}
spec:
  attachRequired: true
  podInfoOnMount: true
  storageCapacity: true
  requiresRepublish: false
  seLinuxMount: true
  fsGroupPolicy: File
  nodeAllocatableUpdatePeriodSeconds: 60
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: vault, expirationSeconds: 3600}, {audience: ""}]
