# kopium leaves out the kinds that have no `spec`.
types:
  Class:
    types: [object]
    required: [deletionPolicy, driver]
    fields:
      deletionPolicy: {types: [string], choices: [Delete, Retain]}
      driver: string
      parameters: {types: [object], values: string}
kinds:
- {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotClass, root: Class}
- {apiVersion: groupsnapshot.storage.k8s.io/v1beta1, kind: VolumeGroupSnapshotClass, root: Class}
- {apiVersion: groupsnapshot.storage.k8s.io/v1beta2, kind: VolumeGroupSnapshotClass, root: Class}
- {apiVersion: groupsnapshot.storage.k8s.io/v1, kind: VolumeGroupSnapshotClass, root: Class}
