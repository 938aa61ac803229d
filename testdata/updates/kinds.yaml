# Each pair of angle brackets holds a text before and after an update. A line that ends in a mark is refused.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: grows}
spec:
  replicas: <<1|3>>
  serviceName: <<a|b>> #!
  selector: {matchLabels: {app: db}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: "db:<<1|2>>"}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec:
      accessModes: [ReadWriteOnce]
      resources: {requests: {storage: <<1Gi|2Gi>>}} #!
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: spells-out-its-defaults}
spec:
  <<|podManagementPolicy: OrderedReady>>
  selector: {matchLabels: {app: db}<<|, matchExpressions: []>>}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}}
  volumeClaimTemplates:
  - metadata: {name: data}
    <<|kind: PersistentVolumeClaim>>
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: <<1Gi|1073741824>>}}<<|, volumeMode: Filesystem>>}
---
apiVersion: batch/v1
kind: Job
metadata: {name: new-image}
spec:
  backoffLimit: <<1|2>>
  completions: <<1|2>> #!
  template:
    spec:
      restartPolicy: Never
      containers:
      - {name: a, image: "a<<|:2>>"} #!
---
apiVersion: batch/v1
kind: Job
metadata: {name: waiting}
spec:
  suspend: <<true|false>>
  completionMode: Indexed
  completions: <<2|4>>
  parallelism: <<2|4>>
  template:
    spec:
      restartPolicy: Never
      <<serviceAccountName: runner|>>
      <<|nodeSelector: {disk: ssd} >>
      containers: [{name: a, image: a}]
---
apiVersion: batch/v1
kind: Job
metadata: {generateName: each-time-}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:<<1|2>>"}]}}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: placeholder}
spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: "a:<<1|${TAG}>>"}]}}}
---
apiVersion: v1
kind: Pod
metadata: {name: may-change}
spec:
  activeDeadlineSeconds: <<60|30>>
  tolerations: [{key: a, operator: Exists}<<|, {key: b, operator: Exists}>>]
  schedulingGates: [<<{name: wait}|>>]
  <<|nodeSelector: {disk: ssd} >>
  containers: [{name: a, image: "a<<|:2>>"}]
---
apiVersion: v1
kind: Pod
metadata: {name: may-not}
spec:
  activeDeadlineSeconds: <<30|60>> #!
  tolerations: [{key: a, operator: Exists}<<, {key: b, operator: Exists}|>>] #!
  containers:
  - name: a
    image: a
    args: [--<<slow|fast>>] #!
---
apiVersion: v1
kind: Service
metadata: {name: turns-headless}
spec:
  <<|clusterIP: None>> #!
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: stays-headless}
spec:
  <<clusterIP: None|>>
  ports: [{port: <<80|81>>}]
---
apiVersion: v1
kind: Service
metadata: {name: may-name-its-own-address}
spec:
  <<|clusterIP: 10.96.0.7>>
  type: <<ClusterIP|NodePort>>
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: moves}
spec:
  clusterIP: 10.96.0.<<8|9>> #!
  type: LoadBalancer
  loadBalancerClass: example.com/<<a|b>> #!
  ports: [{port: 80}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: grows}
spec:
  accessModes: [ReadWriteOnce]
  <<|storageClassName: may-be-the-default>>
  resources: {requests: {storage: <<1Gi|2Gi>>}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: shrinks}
spec:
  accessModes: [ReadWriteOnce<<|, ReadOnlyMany>>] #!
  storageClassName: <<slow|fast>> #!
  resources: {requests: {storage: <<2Gi|1500Mi>>}} #!
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: share}
spec:
  accessModes: [<<ReadWriteOnce|ReadWriteMany>>]
  capacity: {storage: <<1Gi|2Gi>>}
  nfs: {server: nas, path: /<<a|b>>} #!
---
apiVersion: v1
kind: ConfigMap
metadata: {name: frozen}
immutable: true
data:
  level: <<info|debug>> #!
---
apiVersion: v1
kind: ConfigMap
metadata: {name: freezes}
<<|immutable: true>>
data: {level: <<info|debug>>}
---
apiVersion: v1
kind: Secret
metadata: {name: retyped}
<<|type: example.com/token>> #!
---
apiVersion: v1
kind: Secret
metadata: {name: encoded}
immutable: true
<<stringData: {a: b}|data: {a: Yg==}>>
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: reordered}
spec: {scopes: [<<Terminating, BestEffort|BestEffort, Terminating>>]}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: narrowed}
spec: {scopes: [Terminating<<|, BestEffort>>]} #!
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: staff, namespace: <<a|b>>}
roleRef: {kind: ClusterRole, name: <<view|edit>><<|, apiGroup: rbac.authorization.k8s.io>>} #!
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: example.com/disk
<<|allowVolumeExpansion: true>>
<<|reclaimPolicy: Delete>>
<<|parameters: {tier: gold} >> #!
---
apiVersion: networking.k8s.io/v1
kind: ServiceCIDR
metadata: {name: more}
spec: {cidrs: [10.200.0.0/16<<|, "fd00:200::/112">>]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.com}
spec:
  group: example.com
  scope: <<Namespaced|Cluster>> #!
  names: {kind: Kiln, plural: kilns}
  versions: #!
  - {name: <<v1alpha1|v1>>, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: implied-selector}
spec:
  template:
    metadata: {labels: {app: <<a|b>>}} #!
    spec: {containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: builder}
secrets: [{<<name: a|>>}] #!
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: source-that-is-dropped}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  dataSourceRef: {apiGroup: example.com, kind: Archive, name: <<a|b>>, namespace: other}
---
apiVersion: batch/v1
kind: Job
metadata: {name: loses-its-labels}
spec:
  suspend: true
  template:
    metadata: {<<labels: {a: b}|>>} #!
    spec: {restartPolicy: Never, containers: [{name: a, image: a}]}
---
apiVersion: v1
kind: Pod
metadata: {name: gains-a-field-that-is-dropped}
spec:
  <<|hostnameOverride: worker.example.com>>
  containers: [{name: a, image: a}]
---
apiVersion: v1
kind: Pod
metadata: {name: gated}
spec:
  schedulingGates: [{name: wait}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: a, operator: Exists}<<|, {key: b, operator: Exists}>>]
        - matchExpressions: [{key: <<c|d>>, operator: Exists}] #!
  containers: [{name: a, image: a}]
---
apiVersion: v1
kind: Pod
metadata: {name: merged-keys, labels: {app: a}}
spec:
  affinity:
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: {b: c}}, matchLabelKeys: [app]} #!
  containers: [{name: a, image: "a:<<1|2>>"}]
---
apiVersion: v1
kind: Service
metadata: {name: dual}
spec:
  ipFamilyPolicy: RequireDualStack
  ipFamilies: [IPv4<<, IPv6|>>] #!
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: keeps-its-addresses}
spec:
  ipFamilyPolicy: RequireDualStack
  clusterIP: 10.96.0.20
  <<clusterIPs: [10.96.0.20, "fd00:10:96::20"]|>>
  ports: [{port: 80}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: null-name}
secrets: [{name: <<a|null>>}]
