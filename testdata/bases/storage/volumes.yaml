apiVersion: v1
kind: PersistentVolume
metadata: {name: csi}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  volumeMode: Block
  storageClassName: fast
  volumeAttributesClassName: gold
  persistentVolumeReclaimPolicy: Delete
  mountOptions: [noatime]
  claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, name: restored, namespace: storage}
  csi:
    driver: disks.example.com
    volumeHandle: disk-7
    fsType: ext4
    readOnly: false
    volumeAttributes: {tier: ssd}
    controllerPublishSecretRef: {name: disks, namespace: storage}
    controllerExpandSecretRef: {name: disks, namespace: storage}
    nodeStageSecretRef: {name: disks, namespace: storage}
    nodePublishSecretRef: {name: disks, namespace: storage}
    nodeExpandSecretRef: {name: disks, namespace: storage}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /mnt/ssd0, fsType: xfs}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-a]}]}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: host}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  persistentVolumeReclaimPolicy: Recycle
  hostPath: {path: /srv/data, type: Directory}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: nfs}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  nfs: {server: files.example.com, path: /exports}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: iscsi}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  iscsi: {targetPortal: "192.0.2.60:3260", iqn: eui.02004567A425678D, initiatorName: naa.52004567BA64678D52004567BA64678D, lun: 0, chapAuthSession: true, secretRef: {name: chap, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: ceph}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  cephfs: {monitors: ["192.0.2.70:6789"], secretRef: {name: ceph, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: rbd}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  rbd: {monitors: ["192.0.2.70:6789"], image: web, secretRef: {name: ceph, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: gluster}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  glusterfs: {endpoints: gluster, endpointsNamespace: storage, path: web}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cinder}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  cinder: {volumeID: 4f1e, secretRef: {name: cinder, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: flex}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  flexVolume: {driver: example.com/lvm, options: {size: 1G}, secretRef: {name: lvm, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: azure-file}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  azureFile: {secretName: azure, secretNamespace: storage, shareName: web}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: scaleio}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  scaleIO: {gateway: "https://gw.example.com", system: main, volumeName: web, secretRef: {name: sio, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: storageos}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  storageos: {volumeName: web, volumeNamespace: shop, secretRef: {name: sos, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: aws}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  awsElasticBlockStore: {volumeID: vol-0a1b}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: fibre}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  fc: {targetWWNs: [500a0982991b8dc5], lun: 0}
