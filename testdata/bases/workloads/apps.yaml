apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: apps}
spec:
  replicas: 3
  minReadySeconds: 10
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 5
  paused: false
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: web}
    matchExpressions:
    - {key: track, operator: In, values: [stable, canary]}
    - {key: retired, operator: DoesNotExist}
  template:
    metadata:
      labels: {app: web, track: stable}
      annotations: {example.com/scrape: "true", container.apparmor.security.beta.kubernetes.io/web: runtime/default}
    spec:
      restartPolicy: Always
      volumes: [{name: cache, emptyDir: {}}]
      topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [pod-template-hash]}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: host, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [track]}
      containers:
      - name: web
        image: registry.example.com/web:2
        ports: [{name: http, containerPort: 8080}]
        volumeMounts: [{name: cache, mountPath: /cache}]
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: singleton, namespace: apps}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: singleton}}
  template:
    metadata: {name: singleton, namespace: apps, labels: {app: singleton}, finalizers: [example.com/flush], creationTimestamp: "2025-03-01T09:00:00Z"}
    spec:
      resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}
      containers:
      - {name: app, image: "registry.example.com/app:1", resources: {requests: {cpu: 500m, example.com/gpu: 1}, limits: {cpu: 2, example.com/gpu: 1}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: apps}
spec:
  serviceName: db
  replicas: 3
  minReadySeconds: 5
  revisionHistoryLimit: 3
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1, maxUnavailable: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}, annotations: {example.com/backup: nightly}}
    spec:
      restartPolicy: Always
      hostname: db
      subdomain: db
      volumes: [{name: settings, configMap: {name: db}}]
      containers:
      - name: db
        image: registry.example.com/db:16
        ports: [{name: sql, containerPort: 5432}]
        volumeMounts: [{name: data, mountPath: /var/lib/db}, {name: settings, mountPath: /etc/db}]
        volumeDevices: [{name: journal, devicePath: /dev/journal}]
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: {name: data, labels: {app: db}}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, selector: {matchLabels: {disk: ssd}}, resources: {requests: {storage: 20Gi}}}
  - metadata: {name: journal}
    spec: {accessModes: [ReadWriteOncePod], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: queue, namespace: apps}
spec:
  serviceName: queue
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app: queue}}
  template:
    metadata: {labels: {app: queue}}
    spec: {containers: [{name: queue, image: "registry.example.com/queue:3"}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: apps, annotations: {deprecated.daemonset.template.generation: "1"}}
spec:
  minReadySeconds: 5
  revisionHistoryLimit: 2
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%, maxSurge: 0}}
  selector: {matchLabels: {app: node-agent}}
  template:
    metadata: {labels: {app: node-agent}}
    spec:
      hostNetwork: true
      tolerations: [{operator: Exists}]
      initContainers: [{name: setup, image: "registry.example.com/setup:1", ports: [{containerPort: 9099, hostPort: 9099}]}]
      containers:
      - {name: agent, image: "registry.example.com/agent:1", ports: [{containerPort: 9100, hostPort: 9100}, {containerPort: 9101}]}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: surging, namespace: apps}
spec:
  updateStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 1}}
  selector: {matchExpressions: [{key: surging, operator: Exists}]}
  template:
    metadata: {labels: {surging: "true"}}
    spec: {containers: [{name: agent, image: "registry.example.com/agent:1"}]}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: pinned, namespace: apps}
spec:
  replicas: 2
  minReadySeconds: 1
  selector: {matchLabels: {app: pinned}, matchExpressions: [{key: track, operator: NotIn, values: [canary]}]}
  template:
    metadata: {labels: {app: pinned, track: stable}}
    spec: {restartPolicy: Always, containers: [{name: app, image: "registry.example.com/app:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: classic, namespace: apps, labels: {app: classic}}
spec:
  replicas: 2
  minReadySeconds: 1
  selector: {app: classic}
  template:
    metadata: {labels: {app: classic}}
    spec: {restartPolicy: Always, containers: [{name: app, image: "registry.example.com/app:1"}]}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: implied-selector, namespace: apps}
spec:
  template:
    metadata: {labels: {app: implied}}
    spec: {containers: [{name: app, image: "registry.example.com/app:1"}]}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: debug-shell, namespace: apps}
template:
  metadata: {labels: {app: debug}}
  spec: {restartPolicy: Never, activeDeadlineSeconds: 600, containers: [{name: shell, image: "registry.example.com/shell:1"}]}
