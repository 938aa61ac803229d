apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: shop}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: c, image: c, ports: [{name: metrics, containerPort: 9090}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: worker, namespace: shop}
spec:
  replicas: 1
  selector: {matchLabels: {app: worker}}
  template:
    metadata: {labels: {app: worker}}
    spec: {containers: [{name: c, image: c, ports: [{name: metrics, containerPort: 9090}]}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api, namespace: shop}
spec:
  replicas: 2
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec: {containers: [{name: c, image: c, ports: [{name: metrics, containerPort: 9090}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: shop, labels: {app: web}}
spec: {selector: {app: web}, ports: [{name: http, port: 80}]}
---
apiVersion: v1
kind: Service
metadata: {name: api, namespace: shop, labels: {tier: back}}
spec: {selector: {app: api}, ports: [{port: 80}]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: right, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  endpoints: [{port: http}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: port, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  endpoints: [{port: metrics}] #! nothing-to-scrape
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: unnamed, namespace: shop}
spec:
  selector: {matchLabels: {tier: back}}
  endpoints: [{port: "80"}] #! nothing-to-scrape
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: pod-labels, namespace: shop}
spec:
  selector: {matchLabels: {app: api}} #! nothing-to-scrape
  endpoints: [{port: http}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: namespace, namespace: watch}
spec:
  selector: {matchLabels: {app: web}} #! nothing-to-scrape
  endpoints: [{port: http}]
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: across, namespace: watch}
spec:
  selector: {matchLabels: {app: web}}
  endpoints: [{port: http}]
  namespaceSelector: {matchNames: [shop]}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: everywhere, namespace: watch}
spec:
  selector: {matchLabels: {app: web}}
  endpoints: [{port: http}]
  namespaceSelector: {any: true}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {name: from-elsewhere, namespace: shop}
spec:
  selector: {matchLabels: {app: database}}
  endpoints: [{port: http}]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: right, namespace: shop}
spec:
  selector: {matchLabels: {app: worker}}
  podMetricsEndpoints: [{port: metrics}]
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: port, namespace: shop}
spec:
  selector: {matchLabels: {app: worker}}
  podMetricsEndpoints: [{port: metric}] #! nothing-to-scrape
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {name: label, namespace: shop}
spec:
  selector: {matchLabels: {app: wroker}} #! nothing-to-scrape
  podMetricsEndpoints: [{port: metrics}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: a, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  minAvailable: 3 #! blocked-eviction
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: b, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  minAvailable: 2
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: c, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  minAvailable: 70% #! blocked-eviction
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: d, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  maxUnavailable: 0% #! blocked-eviction
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: e, namespace: shop}
spec:
  selector: {matchLabels: {app: web}}
  maxUnavailable: 1%
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: f, namespace: shop}
spec:
  selector: {matchLabels: {app: worker}}
  minAvailable: 1 #! blocked-eviction
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: g, namespace: shop}
spec:
  selector: {matchLabels: {app: api}}
  minAvailable: 2
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: api, namespace: shop}
spec: {minReplicas: 3, maxReplicas: 9, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: api}}
