# Pods at the edge of what a 1.34 server takes.
# Each mark names the one finding of its document. A document without one is valid.
---
apiVersion: v1
kind: Pod
metadata: {name: case-1}
spec: {containers: [{name: a, image: app, resources: {limits: {memory: 512MB}}}]} #! invalid-quantity
---
apiVersion: v1
kind: Pod
metadata: {name: case-2}
spec: {containers: [{name: a, image: app, resources: {limits: {memory: 512m}}}]} #! fractional-bytes
---
apiVersion: v1
kind: Pod
metadata: {name: case-3}
spec: {containers: [{name: a, image: app, resources: {limits: {memory: 1181116006400m}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-4}
spec: {containers: [{name: a, image: app, resources: {requests: {memory: 1Gi}, limits: {memory: 1G}}}]} #! request-above-limit
---
apiVersion: v1
kind: Pod
metadata: {name: case-5}
spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 0.0009}, limits: {cpu: 0.0001}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-6}
spec: {containers: [{name: a, image: app, resources: {limits: {gpu: 1}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-7}
spec: {containers: [{name: a, image: app, resources: {limits: {example.com/gpu: 0.5}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-8}
spec: {containers: [{name: a, image: app, resources: {requests: {example.com/gpu: 1}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-9}
spec: {containers: [{name: a, image: app, resources: {requests: {kubernetes.io/batch-cpu: 0.5}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-10}
spec: {containers: [{name: a, image: app, resources: {limits: {hugepages-2Mi: 4Mi}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-11}
spec: {containers: [{name: a, image: app, resources: {limits: {cpu: 1, hugepages-2Mi: 3Mi}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-12}
spec: {containers: [{name: a, image: app, resources: {limits: {cpu: 1, hugepages-big: 3Mi}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-13}
spec: {containers: [{name: a, image: app, resources: {limits: {requests.example.com/gpu: 1}}}]} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-14}
spec: {containers: [{name: a, image: app, resources: {claims: [{name: gpu}]}}]} #! undefined-reference
---
apiVersion: v1
kind: Pod
metadata: {name: case-15}
spec: {containers: [{name: a, image: app, resources: {claims: [{name: gpu, request: a}, {name: gpu}]}}], resourceClaims: [{name: gpu, resourceClaimName: gpu}]} #! duplicate-entry
---
apiVersion: v1
kind: Pod
metadata: {name: case-16}
spec: {containers: [{name: a, image: app, resources: {claims: [{name: gpu, request: a}, {name: gpu, request: b}]}}], resourceClaims: [{name: gpu, resourceClaimName: gpu}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-17}
spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 600m}}}, {name: b, image: app, resources: {requests: {cpu: 600m}}}], resources: {limits: {cpu: 1}}} #! request-above-limit
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-18}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 600m}}}, {name: b, image: app, resources: {requests: {cpu: 600m}}}], resources: {limits: {cpu: 1}}}}}
---
apiVersion: v1
kind: Pod
metadata: {name: case-19}
spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 600m}}}], resources: {requests: {cpu: 1}}, initContainers: [{name: b, image: app, resources: {requests: {cpu: 600m}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-20}
spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 600m}}}], resources: {requests: {cpu: 1}}, initContainers: [{name: b, image: app, resources: {requests: {cpu: 600m}}, restartPolicy: Always}]} #! request-above-limit
---
apiVersion: v1
kind: Pod
metadata: {name: case-21}
spec: {containers: [{name: a, image: app, resources: {limits: {cpu: 1, hugepages-2Mi: 4Mi}}}, {name: b, image: app, resources: {limits: {cpu: 1, hugepages-2Mi: 4Mi}}}], resources: {limits: {cpu: 2, hugepages-2Mi: 6Mi}}} #! request-above-limit
---
apiVersion: v1
kind: Pod
metadata: {name: case-22}
spec: {containers: [{name: a, image: app, resources: {requests: {cpu: 1}}}], resources: {limits: {hugepages-2Mi: 4Mi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: case-23}
spec: {containers: [{name: a, image: app}], resources: {limits: {ephemeral-storage: 1Gi}}} #! invalid-resource
---
apiVersion: v1
kind: Pod
metadata: {name: case-24}
spec: {containers: [{name: a, image: app}], os: {name: windows}, resources: {limits: {cpu: 1}}} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-25}
spec: {containers: [{name: a, image: app, ports: [{containerPort: 80}]}, {name: b, image: app, ports: [{containerPort: 80}]}], hostNetwork: true} #! duplicate-entry
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-26}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app, ports: [{containerPort: 80}]}, {name: b, image: app, ports: [{containerPort: 80}]}], hostNetwork: true}}}
---
apiVersion: v1
kind: Pod
metadata: {name: case-27}
spec: {containers: [{name: a, image: app, ports: [{containerPort: 80}]}], hostNetwork: true, initContainers: [{name: b, image: app, ports: [{containerPort: 80}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-28}
spec: {containers: [{name: a, image: app, ports: [{containerPort: 80, hostPort: 81}]}], hostNetwork: true} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-29}
spec: {containers: [{name: a, image: app, ports: [{containerPort: 80, name: web}]}, {name: b, image: app, ports: [{containerPort: 80, name: web}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-30}
spec: {containers: [{name: a, image: app, env: [{name: "MODE=live"}]}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-31}
spec: {containers: [{name: a, image: app, env: [{name: "1 odd name!"}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-32}
spec: {containers: [{name: a, image: app, env: [{name: A, value: a, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-33}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}]}]} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-34}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {fieldRef: {fieldPath: spec.host}}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-35}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: v, path: a, key: A}}}]}]} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-36}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1024"}}}]}]} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-37}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1000"}}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-38}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1024Ki"}}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-39}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1e3"}}}]}]} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-40}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "0.001k"}}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-41}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "0"}}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-42}
spec: {containers: [{name: a, image: app, env: [{name: A, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "2Mi"}}}]}]} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-43}
spec: {containers: [{name: a, image: app, envFrom: [{configMapRef: {name: settings-}}]}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-44}
spec: {containers: [{name: a, image: app, lifecycle: {preStop: {sleep: {seconds: 31}}}}]} #! out-of-range
---
apiVersion: v1
kind: Pod
metadata: {name: case-45}
spec: {containers: [{name: a, image: app, lifecycle: {preStop: {sleep: {seconds: 0}}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-46}
spec: {containers: [{name: a, image: app, lifecycle: {preStop: {sleep: {seconds: 1}}}}], terminationGracePeriodSeconds: -5}
---
apiVersion: v1
kind: Pod
metadata: {name: case-47}
spec: {containers: [{name: a, image: app, livenessProbe: {grpc: {port: 80}, successThreshold: 2}}]} #! out-of-range
---
apiVersion: v1
kind: Pod
metadata: {name: case-48}
spec: {containers: [{name: a, image: app}], initContainers: [{name: b, image: app, readinessProbe: {grpc: {port: 80}}}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-49}
spec: {containers: [{name: a, image: app}], ephemeralContainers: [{name: b, image: app}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-50}
spec: {containers: [{name: a, image: app}], nodeName: a, schedulingGates: [{name: a}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-51}
spec: {containers: [{name: a, image: app}], initContainers: [{name: a, image: app}]} #! duplicate-entry
---
apiVersion: v1
kind: Pod
metadata: {name: case-52}
spec: {containers: [{name: a, image: app, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}], restartPolicy: Never} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-53}
spec: {containers: [{name: a, image: app, volumeMounts: [{name: data, mountPath: /data}]}]} #! undefined-reference
---
apiVersion: v1
kind: Pod
metadata: {name: case-54}
spec: {containers: [{name: a, image: app, volumeMounts: [{name: data, mountPath: /data}]}], volumes: [{name: Data}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-55}
spec: {containers: [{name: a, image: app, volumeDevices: [{name: v, devicePath: /dev/a}]}], volumes: [{name: v}]} #! invalid-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-56}
spec: {containers: [{name: a, image: app, volumeDevices: [{name: v, devicePath: /dev/a}], volumeMounts: [{name: v, mountPath: /a}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-57}
spec: {containers: [{name: a, image: app, volumeDevices: [{name: v, devicePath: /dev/a}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: v}}], hostUsers: false} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-58}
spec: {containers: [{name: a, image: app, volumeMounts: [{name: v, mountPath: /a, recursiveReadOnly: Enabled}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-59}
spec: {containers: [{name: a, image: app, volumeMounts: [{name: v, mountPath: /a, subPath: /a}]}], volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]} #! invalid-path
---
apiVersion: v1
kind: Pod
metadata: {name: owner}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}, {name: w, persistentVolumeClaim: {claimName: owner-v}}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-61}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {name: a}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-62}
spec: {containers: [{name: a, image: app}], volumes: [{image: {reference: a}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-63}
spec: {containers: [{name: a, image: app, volumeMounts: [{name: v, mountPath: /a}]}], volumes: [{name: V, image: {reference: a}}]} #! undefined-reference
---
apiVersion: v1
kind: Pod
metadata: {name: case-64}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, secret: {secretName: a, defaultMode: 644}}]} #! out-of-range
---
apiVersion: v1
kind: Pod
metadata: {name: case-65}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, secret: {secretName: a, defaultMode: 511}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-66}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, projected: {sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: a, items: [{key: a, path: a}]}}]}}]} #! duplicate-entry
---
apiVersion: v1
kind: Pod
metadata: {name: case-67}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, flexVolume: {driver: a, options: {csi.K8s.io/a: b}}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-68}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, iscsi: {targetPortal: a, lun: 0, iqn: "iqn.2024-3.com.example:a"}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-69}
spec: {containers: [{name: a, image: app}], volumes: [{name: v, iscsi: {targetPortal: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa, lun: 0, iqn: eui.0123456789abcdef, initiatorName: eui.0123456789abcdef}}]} #! too-large
---
apiVersion: v1
kind: Pod
metadata: {name: case-70}
spec: {containers: [{name: a, image: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-71}
spec: {containers: [{name: a, image: app, securityContext: {allowPrivilegeEscalation: false, capabilities: {add: [SYS_ADMIN]}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-72}
spec: {containers: [{name: a, image: app, securityContext: {procMount: Unmasked}}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-73}
spec: {containers: [{name: a, image: app, securityContext: {runAsUser: 0}}], os: {name: windows}} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-74}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {}}}], os: {name: linux}} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-75}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {hostProcess: true}}}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-76}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {hostProcess: true}}}, {name: b, image: app}], hostNetwork: true} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-77}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {runAsUserName: 'a\b\c'}}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-78}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {runAsUserName: 'example.com\web'}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-79}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {runAsUserName: 'web@example.com'}}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-80}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {runAsUserName: '...'}}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-81}
spec: {containers: [{name: a, image: app, securityContext: {windowsOptions: {runAsUserName: '\web'}}}]} #! invalid-name
---
apiVersion: v1
kind: Pod
metadata: {name: case-82}
spec: {containers: [{name: a, image: app}], hostNetwork: true, securityContext: {sysctls: [{name: net/core/somaxconn, value: "1"}]}} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-83}
spec: {containers: [{name: a, image: app}], hostIPC: true, securityContext: {sysctls: [{name: kernel.msgmax, value: "1"}]}} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-84}
spec: {containers: [{name: a, image: app}], securityContext: {seLinuxChangePolicy: MountOption}} #! unsupported-value
---
apiVersion: v1
kind: Pod
metadata: {name: case-85, annotations: {container.apparmor.security.beta.kubernetes.io/b: unconfined}} #! undefined-reference
spec: {containers: [{name: a, image: app}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-86, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}
spec: {containers: [{name: a, image: app}], securityContext: {appArmorProfile: {type: RuntimeDefault}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-87}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}}, spec: {containers: [{name: a, image: app}], securityContext: {appArmorProfile: {type: RuntimeDefault}}}}} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-88, annotations: {container.apparmor.security.beta.kubernetes.io/a: unconfined}} #! conflicting-fields
spec: {containers: [{name: a, image: app, securityContext: {appArmorProfile: {type: RuntimeDefault}}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-89, annotations: {controller.kubernetes.io/pod-deletion-cost: "007"}} #! invalid-annotation
spec: {containers: [{name: a, image: app}]}
---
apiVersion: v1
kind: Pod
metadata: {name: case-90}
spec: {containers: [{name: a, image: app}], dnsPolicy: None} #! required-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-91}
spec: {containers: [{name: a, image: app}], dnsConfig: {searches: [., _tcp.example.com]}}
---
apiVersion: v1
kind: Pod
metadata: {name: case-92}
spec: {containers: [{name: a, image: app}], tolerations: [{effect: NoSchedule}]} #! required-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-93}
spec: {containers: [{name: a, image: app}], tolerations: [{key: a, tolerationSeconds: 1}]} #! forbidden-field
---
apiVersion: v1
kind: Pod
metadata: {name: case-94, labels: {app: a}}
spec: {containers: [{name: a, image: app}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]}]} #! conflicting-fields
---
apiVersion: v1
kind: Pod
metadata: {name: case-95}
spec: {containers: [{name: a, image: app}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: case-96}
spec: {selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: app}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [app]}]}}}
