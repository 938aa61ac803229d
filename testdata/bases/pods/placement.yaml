apiVersion: v1
kind: Pod
metadata: {name: placed, namespace: pods, labels: {app: placed, track: stable}}
spec:
  containers: [{name: app, image: "registry.example.com/app:1"}]
  schedulerName: packing-scheduler
  priorityClassName: business-hours
  priority: 1000
  preemptionPolicy: Never
  runtimeClassName: sandboxed
  overhead: {cpu: 50m, memory: 32Mi}
  nodeSelector: {kubernetes.io/arch: arm64}
  schedulingGates: [{name: example.com/quota}, {name: approval}]
  readinessGates: [{conditionType: example.com/registered}]
  tolerations:
  - {key: example.com/dedicated, operator: Equal, value: batch, effect: NoSchedule}
  - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
  - {operator: Exists}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: topology.kubernetes.io/zone, operator: In, values: [north-1, north-2]}
          - {key: example.com/cores, operator: Gt, values: ["8"]}
          - {key: example.com/spot, operator: DoesNotExist}
        - matchFields: [{key: metadata.name, operator: NotIn, values: [node-b]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 20
        preference:
          matchExpressions: [{key: disk, operator: In, values: [ssd]}]
          matchFields: [{key: metadata.name, operator: In, values: [node-a]}]
---
apiVersion: v1
kind: Pod
metadata: {name: neighbours, namespace: pods, labels: {app: neighbours, track: stable, tenant: blue}}
spec:
  containers: [{name: app, image: "registry.example.com/app:1"}]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: topology.kubernetes.io/zone
        labelSelector: {matchLabels: {app: cache}}
        namespaces: [pods, shop]
        namespaceSelector: {matchLabels: {stage: prod}}
        matchLabelKeys: [track]
        mismatchLabelKeys: [tenant]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 1, podAffinityTerm: {topologyKey: rack, labelSelector: {}}}
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
        labelSelector: {matchExpressions: [{key: app, operator: In, values: [neighbours]}]}
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 100, podAffinityTerm: {topologyKey: rack, labelSelector: {matchLabels: {app: noisy}}}}
  topologySpreadConstraints:
  - maxSkew: 1
    minDomains: 3
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: neighbours}}
    matchLabelKeys: [track]
    nodeAffinityPolicy: Honor
    nodeTaintsPolicy: Ignore
  - {maxSkew: 2, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
---
apiVersion: v1
kind: Pod
metadata: {name: own-dns, namespace: pods}
spec:
  containers: [{name: app, image: "registry.example.com/app:1"}]
  hostname: mail-0
  subdomain: mail
  setHostnameAsFQDN: true
  enableServiceLinks: false
  hostAliases: [{ip: 192.0.2.25, hostnames: [relay, relay.example.com]}]
  dnsPolicy: None
  dnsConfig:
    nameservers: [192.0.2.53, "2001:db8::53", 198.51.100.53]
    searches: [example.com, corp.example.com.]
    options: [{name: ndots, value: "2"}, {name: edns0}]
---
apiVersion: v1
kind: Pod
metadata:
  name: mirrored
  namespace: pods
  annotations: {kubernetes.io/config.mirror: 5f2c}
spec:
  nodeName: node-a
  containers: [{name: app, image: "registry.example.com/app:1"}]
