apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop, labels: {tier: front}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      serviceAccountName: web
      hostNetwork: false
      containers:
      - name: web
        image: registry.example.com/web:1.4
        ports: [{name: http, containerPort: 8080}]
        readinessProbe: {httpGet: {port: http}, periodSeconds: 5}
        resources: {requests: {cpu: 0.25}, limits: {memory: 1024Mi}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: trial, namespace: lab, labels: {tier: batch}}
spec:
  selector: {matchLabels: {app: trial}}
  template:
    metadata: {labels: {app: trial}}
    spec:
      serviceAccount: trial
      terminationGracePeriodSeconds: 10
      containers:
      - name: trial
        image: busybox
        imagePullPolicy: IfNotPresent
        resources: {requests: {cpu: 1000m}, limits: {memory: 64Mi}}
---
apiVersion: v1
kind: Pod
metadata: {name: tool, namespace: lab}
spec:
  serviceAccountName: tool
  containers:
  - name: tool
    image: ghcr.io/example/tool:2
    ports: [{containerPort: 9000, protocol: TCP}]
    resources: {limits: {cpu: 500m, memory: 2Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: import, namespace: shop}
spec:
  template:
    spec:
      restartPolicy: Never
      serviceAccountName: import
      containers:
      - name: import
        image: ghcr.io/example/import:7
        resources: {requests: {cpu: 100m}, limits: {memory: 1G}}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop}
spec:
  selector: {app: web}
  ports: [{name: http, port: 80, targetPort: http}, {name: metrics, port: 9090}]
---
apiVersion: v1
kind: Service
metadata: {name: edge, namespace: shop}
spec:
  type: LoadBalancer
  loadBalancerSourceRanges: [10.1.0.0/16]
  selector: {app: web}
  ports: [{name: https, port: 8443, targetPort: 8443}]
---
apiVersion: v1
kind: Secret
metadata: {name: token, namespace: shop, labels: {example.com/team: web}}
data: {first: bm90LWEtc2VjcmV0}
stringData: {second: not-a-secret}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: reader, namespace: shop, labels: {example.com/team: web}}
rules: [{apiGroups: [""], resources: [pods], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: lab, labels: {example.com/team: web}}
roleRef: {kind: Role, name: reader}
subjects: [{kind: Group, name: web}, {kind: ServiceAccount, name: web}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: shop, labels: {example.com/team: web}}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 5
