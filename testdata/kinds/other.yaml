# Configuration, storage, scheduling, RBAC and webhooks at the edge of what a 1.34 server takes.
# Each mark names the one finding of its document. A document without one is valid.
---
apiVersion: v1
kind: ConfigMap
metadata: {name: case-154}
data: {a: b}
binaryData: {a: Yg==} #! duplicate-entry
---
apiVersion: v1
kind: ConfigMap
metadata: {name: case-155}
data: {..a: b} #! invalid-name
---
apiVersion: v1
kind: Secret
metadata: {name: case-156}
stringData: {tls.crt: a}
type: kubernetes.io/tls #! secret-type
---
apiVersion: v1
kind: Secret
metadata: {name: case-157}
data: {tls.crt: "", tls.key: ""}
type: kubernetes.io/tls
---
apiVersion: v1
kind: Secret
metadata: {name: case-158}
data: {ssh-privatekey: ""}
type: kubernetes.io/ssh-auth #! secret-type
---
apiVersion: v1
kind: Secret
metadata: {name: case-159}
data: {}
type: kubernetes.io/service-account-token #! secret-type
---
apiVersion: v1
kind: Secret
metadata: {name: case-160}
data: {.dockerconfigjson: YQ==}
stringData: {.dockerconfigjson: "{}"}
type: kubernetes.io/dockerconfigjson
---
apiVersion: v1
kind: Secret
metadata: {name: case-161}
type: kubernetes.io/dockerconfigjson
data: {.dockerconfigjson: W10=} #! secret-type
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: case-162}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 0}}} #! out-of-range
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: case-163}
spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany], resources: {requests: {storage: 1Gi}}} #! conflicting-fields
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: case-164}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: Unknown, name: ""}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: case-165}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSourceRef: {kind: VolumeSnapshot, name: a}} #! required-field
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: case-166}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, dataSource: {kind: PersistentVolumeClaim, name: a}, dataSourceRef: {kind: PersistentVolumeClaim, name: b}} #! conflicting-fields
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: case-167}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}} #! required-field
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: case-168}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /a}} #! required-field
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: case-169}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /.}, persistentVolumeReclaimPolicy: Recycle} #! conflicting-fields
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: case-170, annotations: {volume.beta.kubernetes.io/mount-options: ro}} #! invalid-annotation
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: a, volumeHandle: a}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: case-171, annotations: {volume.beta.kubernetes.io/mount-options: ro}}
spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: a, path: /a}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: case-172}
provisioner: Example.com/A
allowedTopologies: [{matchLabelExpressions: [{key: a, values: [b, c]}]}, {matchLabelExpressions: [{key: a, values: [c, b]}]}] #! duplicate-entry
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: case-173}
spec: {minAvailable: 1, maxUnavailable: 0} #! conflicting-fields
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: case-174}
spec: {minAvailable: "1"} #! invalid-value
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: a}
spec: {selector: {matchLabels: {app: scaled}}, template: {metadata: {labels: {app: scaled}}, spec: {containers: [{name: a, image: app}]}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-176}
spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 2} #! invalid-value
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-177}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, minReplicas: 3} #! out-of-range
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-178}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, minReplicas: 0} #! unsupported-value
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-179}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, behavior: {scaleUp: {policies: []}}} #! required-field
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-180}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, behavior: {scaleUp: {}}}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: case-181}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, value: 5}}}]} #! required-field
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: case-182, annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{"type": "Pods"}]'}} #! invalid-annotation
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2}
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-183}
spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]} #! request-above-limit
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-184}
spec: {limits: [{type: Container, max: {example.com/gpu: 2}, defaultRequest: {example.com/gpu: 1}}]} #! invalid-resource
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-185}
spec: {limits: [{type: Container, min: {example.com/gpu: 1}, max: {example.com/gpu: 2}}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-186}
spec: {limits: [{type: Pod, min: {cpu: 100m}, max: {cpu: 300m}, maxLimitRequestRatio: {cpu: 3}}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-187}
spec: {limits: [{type: Pod, min: {cpu: 100m}, max: {cpu: 300m}, maxLimitRequestRatio: {cpu: 3.001}}]} #! out-of-range
---
apiVersion: v1
kind: LimitRange
metadata: {name: case-188}
spec: {limits: [{type: Pod, default: {cpu: 1}}]} #! forbidden-field
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: case-189}
spec: {hard: {deployments: 1}} #! invalid-resource
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: case-190}
spec: {hard: {count/pods: 1.5}} #! invalid-resource
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: case-191}
spec: {hard: {cpu: 1}, scopes: [BestEffort]} #! conflicting-fields
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: case-192}
spec: {scopes: [Terminating, NotTerminating]} #! conflicting-fields
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: case-193}
spec: {hard: {count/secrets: 1}, scopes: [BestEffort]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: system-own} #! invalid-name
value: 1
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: case-195}
value: 1000000001 #! out-of-range
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: case-196}
value: -5
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: case-197}
rules: [{verbs: [get], nonResourceURLs: [/a]}] #! forbidden-field
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: case-198}
rules: [{verbs: [get], resources: [pods]}] #! required-field
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: case-199}
roleRef: {kind: ClusterRole, name: a}
subjects: [{kind: ServiceAccount, name: a}] #! required-field
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-200}
webhooks: [{name: example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}}] #! invalid-name
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-201}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "http://example.com"}}] #! invalid-value
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-202}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com/?a=b"}}] #! invalid-value
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-203}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a, path: /Validate}}}] #! invalid-path
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-204}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: ["*", pods]}]}] #! duplicate-entry
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-205}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods, "*"]}]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-206}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods/*, pods/log]}]}] #! duplicate-entry
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-207}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods/log, pods/*]}]}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-208}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: ["*/*", pods]}]}] #! duplicate-entry
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: case-209}
webhooks: [{name: a.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://example.com"}, rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: ["*/scale", a/scale]}]}] #! duplicate-entry
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: case-210} #! invalid-name
spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: legacy-signer}
spec:
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISk1IRUNBUUF3RHpFTk1Bc0dBMVVFQXd3RWMyaHZjREJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSApBMElBQkNhc3psOCtOTmlSODRmN1FnaTRJeW90eU93SnVRVTdJVE9Xdnl5SW8rNkh3dDdWUllpMTUxd3FWTU9rCmMySWNoZzREcFpVcTRiRkN4eURqTnpScXRubWdBREFLQmdncWhrak9QUVFEQWdOSUFEQkZBaUVBcDI0K2ZMaVIKTitCVTd0dUFTQThMZWloZTFoUXgwd0dQUzNnODJOMytEM1lDSUVCZ0NGbVBZR25CQWhpZEEwUXFuUEhlWG5INQp6bi9iY2Q5YTJ1RzNFQmdGCi0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
  usages: [client auth]
  signerName: kubernetes.io/legacy-unknown #! invalid-value
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: no-expression}
spec:
  selectors: [{}] #! required-field
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: broken-expression}
spec:
  selectors: [{cel: {expression: devices.driver == "a"}}] #! invalid-expression
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: functions}
spec:
  selectors:
    - cel: {expression: 'cel.bind(a, device.attributes["example.com"], a.large && a.fast)'}
    - cel: {expression: 'device.attributes["example.com"].version.compareTo(semver("1.0.0")) > 0'}
    - cel: {expression: 'device.capacity["example.com"].memory.isGreaterThan(quantity("1Gi"))'}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: counted}
spec:
  devices:
    requests:
      - name: a
        exactly: {deviceClassName: a, allocationMode: All, count: 2} #! forbidden-field
