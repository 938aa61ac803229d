apiVersion: v1
kind: Pod
metadata: {name: files, namespace: pods}
spec:
  containers:
  - name: app
    image: registry.example.com/app:1
    volumeMounts:
    - {name: scratch, mountPath: /tmp, mountPropagation: HostToContainer}
    - {name: settings, mountPath: /etc/app/app.conf, subPath: conf/app.conf}
    - {name: keys, mountPath: /etc/keys, readOnly: true, recursiveReadOnly: IfPossible, mountPropagation: None}
    - {name: logs, mountPath: /var/log/app, subPathExpr: $(POD)}
    volumeDevices:
    - {name: disk, devicePath: /dev/xvda}
    - {name: fresh, devicePath: /dev/xvdb}
  volumes:
  - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
  - {name: implied}
  - {name: logs, hostPath: {path: /var/log/apps, type: DirectoryOrCreate}}
  - {name: disk, persistentVolumeClaim: {claimName: raw-disk, readOnly: false}}
  - name: settings
    configMap: {name: settings, defaultMode: 420, optional: true, items: [{key: app, path: conf/app.conf, mode: 256}]}
  - name: keys
    secret: {secretName: keys, defaultMode: 256, optional: false, items: [{key: signing, path: signing.pem, mode: 511}]}
  - name: fresh
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {use: scratch}, annotations: {example.com/note: fresh}}
        spec: {accessModes: [ReadWriteOnce], volumeMode: Block, storageClassName: fast, resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: projections, namespace: pods}
spec:
  serviceAccountName: reporter
  containers: [{name: app, image: "registry.example.com/app:1"}]
  volumes:
  - name: about
    downwardAPI:
      defaultMode: 292
      items:
      - {path: labels, fieldRef: {fieldPath: metadata.labels}, mode: 256}
      - {path: memory, resourceFieldRef: {containerName: app, resource: limits.memory, divisor: 1Mi}}
  - name: bundle
    projected:
      defaultMode: 288
      sources:
      - serviceAccountToken: {audience: vault, expirationSeconds: 3600, path: token}
      - configMap: {name: trust, optional: true, items: [{key: ca, path: ca.crt}]}
      - secret: {name: client, optional: true, items: [{key: cert, path: client.crt, mode: 256}]}
      - downwardAPI: {items: [{path: namespace, fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}]}
  - name: driver
    csi: {driver: secrets.example.com, readOnly: true, fsType: ext4, volumeAttributes: {class: web}, nodePublishSecretRef: {name: driver-login}}
---
apiVersion: v1
kind: Pod
metadata: {name: network-disks, namespace: pods}
spec:
  containers: [{name: app, image: "registry.example.com/app:1"}]
  volumes:
  - {name: nfs, nfs: {server: files.example.com, path: /exports/web, readOnly: true}}
  - name: iscsi
    iscsi:
      targetPortal: 192.0.2.60:3260
      portals: ["192.0.2.61:3260"]
      iqn: iqn.2024-03.com.example:disk1
      initiatorName: iqn.2024-03.com.example:node
      iscsiInterface: default
      lun: 1
      fsType: xfs
      readOnly: true
      chapAuthDiscovery: true
      chapAuthSession: true
      secretRef: {name: chap}
  - {name: fibre, fc: {targetWWNs: [500a0982991b8dc5], lun: 2, fsType: ext4, readOnly: true}}
  - {name: fibre-by-id, fc: {wwids: [3600508b400105e21]}}
  - {name: ceph, cephfs: {monitors: ["192.0.2.70:6789"], path: /, user: web, secretFile: /etc/ceph/key, secretRef: {name: ceph}, readOnly: true}}
  - {name: rbd, rbd: {monitors: ["192.0.2.70:6789"], image: web, pool: kube, user: web, keyring: /etc/ceph/ring, secretRef: {name: ceph}, fsType: ext4, readOnly: true}}
  - {name: gluster, glusterfs: {endpoints: gluster, path: web, readOnly: true}}
  - {name: quobyte, quobyte: {registry: "a.example.com:7861,b.example.com:7861", volume: web, tenant: shop, user: web, group: web, readOnly: true}}
  - {name: flex, flexVolume: {driver: example.com/lvm, fsType: ext4, options: {size: 1G}, secretRef: {name: lvm}, readOnly: true}}
  - {name: git, gitRepo: {repository: "https://git.example.com/site.git", revision: main, directory: site}}
---
apiVersion: v1
kind: Pod
metadata: {name: vendor-disks, namespace: pods}
spec:
  containers: [{name: app, image: "registry.example.com/app:1"}]
  volumes:
  - {name: aws, awsElasticBlockStore: {volumeID: vol-0a1b, partition: 1, fsType: ext4, readOnly: true}}
  - {name: gce, gcePersistentDisk: {pdName: web, partition: 1, fsType: ext4, readOnly: true}}
  - {name: azure-blob, azureDisk: {diskName: web.vhd, diskURI: "https://disks.example.com/vhds/web.vhd", cachingMode: ReadOnly, fsType: ext4, readOnly: true}}
  - {name: azure-managed, azureDisk: {diskName: web, diskURI: /subscriptions/1/disks/web, kind: Managed}}
  - {name: azure-file, azureFile: {secretName: azure, shareName: web, readOnly: true}}
  - {name: cinder, cinder: {volumeID: 4f1e, fsType: ext4, secretRef: {name: cinder}, readOnly: true}}
  - {name: vsphere, vsphereVolume: {volumePath: "[store] web.vmdk", fsType: ext4, storagePolicyID: "7", storagePolicyName: gold}}
  - {name: photon, photonPersistentDisk: {pdID: web, fsType: ext4}}
  - {name: portworx, portworxVolume: {volumeID: web, fsType: ext4, readOnly: true}}
  - {name: flocker, flocker: {datasetName: web}}
  - {name: flocker-by-id, flocker: {datasetUUID: 9c1f}}
  - name: scaleio
    scaleIO: {gateway: "https://gw.example.com", system: main, volumeName: web, secretRef: {name: sio}, protectionDomain: one, storagePool: one, storageMode: ThinProvisioned, sslEnabled: true, fsType: xfs, readOnly: true}
  - {name: storageos, storageos: {volumeName: web, volumeNamespace: shop, secretRef: {name: sos}, fsType: ext4, readOnly: true}}
