# Targets.
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: scaling}
spec:
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec: {containers: [{name: c, image: c}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: right, namespace: scaling}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: worker}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: name, namespace: scaling}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: workers}  #! missing-scale-target
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: kind, namespace: scaling}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: worker}  #! missing-scale-target
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: unseen, namespace: scaling}
spec:
  maxReplicas: 3
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: deployed-elsewhere}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {name: keda, namespace: scaling}
spec:
  scaleTargetRef: {name: wroker}  #! missing-scale-target
  triggers: [{type: cpu, metadata: {value: "50"}}]
---
# Keys that are there, missing, optional or unknown.
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: keys}
data: {level: info}
binaryData: {logo: AA==}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: keys}
stringData: {user: a}
---
apiVersion: v1
kind: Secret
metadata: {name: shell, namespace: keys}
---
apiVersion: v1
kind: Pod
metadata: {name: a, namespace: keys}
spec:
  containers:
    - name: c
      image: c
      env:
        - {name: V0, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
        - {name: V1, valueFrom: {configMapKeyRef: {name: settings, key: lvl}}}  #! missing-key
        - {name: V2, valueFrom: {configMapKeyRef: {name: settings, key: lvl, optional: true}}}
        - {name: V3, valueFrom: {secretKeyRef: {name: login, key: user}}}
        - {name: V4, valueFrom: {secretKeyRef: {name: login, key: password}}}  #! missing-key
        - {name: V5, valueFrom: {secretKeyRef: {name: shell, key: password}}}
        - {name: V6, valueFrom: {secretKeyRef: {name: settings, key: password}}}
  volumes:
    - {name: a, configMap: {name: settings, items: [{key: logo, path: a}]}}
    - {name: b, secret: {secretName: login, items: [{key: cert, path: a}]}}  #! missing-key
    - {name: c, projected: {sources: [{configMap: {name: settings, items: [{key: x, path: a}]}}]}}  #! missing-key
---
# The same kind, name and namespace. A hook replaces its namesake on purpose.
apiVersion: v1
kind: ServiceAccount
metadata: {name: a, namespace: repeats}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a, namespace: repeats}  #! duplicate-object
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a, namespace: other}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: a, namespace: repeats}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: a, namespace: repeats, annotations: {helm.sh/hook: pre-install}}
