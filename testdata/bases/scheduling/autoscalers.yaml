apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web, namespace: apps}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 200Mi}}}
  - {type: Pods, pods: {metric: {name: requests, selector: {matchLabels: {verb: GET}}}, target: {type: AverageValue, averageValue: 1k}}}
  - type: Object
    object:
      describedObject: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: storefront}
      metric: {name: hits}
      target: {type: Value, value: 2k}
  - {type: External, external: {metric: {name: backlog, selector: {matchExpressions: [{key: queue, operator: Exists}]}}, target: {type: Value, value: 30}}}
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 0
      selectPolicy: Max
      tolerance: 50m
      policies: [{type: Percent, value: 100, periodSeconds: 15}, {type: Pods, value: 4, periodSeconds: 60}]
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Disabled}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: classic, namespace: apps}
spec:
  scaleTargetRef: {apiVersion: v1, kind: ReplicationController, name: classic}
  minReplicas: 1
  maxReplicas: 4
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: apps}
spec:
  minAvailable: 50%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: {matchLabels: {app: web}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: db, namespace: apps}
spec:
  maxUnavailable: 1
  selector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
