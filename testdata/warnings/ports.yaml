# The Service's port in a policy, in both directions.
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: front, labels: {app: web}}
spec: {containers: [{name: c, image: c, ports: [{name: http, containerPort: 8080}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: web, namespace: front}
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: a, namespace: front}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
    - ports: [{port: 80}]  #! service-port-in-policy
    - ports: [{port: 80}, {port: 8080}]
    - ports: [{port: 9999}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: b, namespace: front}
spec:
  podSelector: {matchLabels: {app: client}}
  egress:
    - to: [{podSelector: {matchLabels: {app: web}}}]
      ports: [{port: 80}]  #! service-port-in-policy
    - ports: [{port: 80}]
---
# Names that the pods lack, or have under another protocol.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: c, namespace: front}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress:
    - ports:
        - port: http
        - port: web  #! unknown-port-name
        - {port: http, protocol: UDP}  #! unknown-port-name
---
apiVersion: v1
kind: Service
metadata: {name: named, namespace: front}
spec:
  selector: {app: web}
  ports: [{port: 81, targetPort: https}]  #! unknown-port-name
---
apiVersion: v1
kind: Service
metadata: {name: numbered, namespace: front}
spec:
  selector: {app: web}
  ports: [{port: 82, targetPort: 7000}]
---
# A sidecar's port counts, and so may that of one that is injected. A plain init container's does not.
apiVersion: v1
kind: Pod
metadata: {name: native, namespace: sidecars, labels: {app: native}}
spec: {containers: [{name: c, image: c}], initContainers: [{name: s, image: s, restartPolicy: Always, ports: [{name: http, containerPort: 8080}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: native, namespace: sidecars}
spec:
  selector: {app: native}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: v1
kind: Pod
metadata: {name: meshed, namespace: sidecars, labels: {app: meshed}, annotations: {linkerd.io/inject: enabled}}
spec: {containers: [{name: c, image: c}]}
---
apiVersion: v1
kind: Service
metadata: {name: meshed, namespace: sidecars}
spec:
  selector: {app: meshed}
  ports: [{port: 80, targetPort: linkerd-admin}]
---
apiVersion: v1
kind: Pod
metadata: {name: setup, namespace: sidecars, labels: {app: setup}}
spec: {containers: [{name: c, image: c}], initContainers: [{name: s, image: s, ports: [{name: http, containerPort: 8080}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: setup, namespace: sidecars}
spec:
  selector: {app: setup}
  ports: [{port: 80, targetPort: http}]  #! unknown-port-name
---
# A probe looks only in its own container.
apiVersion: v1
kind: Pod
metadata: {name: a, namespace: probes}
spec:
  containers:
    - name: a
      image: a
      ports: [{name: http, containerPort: 8080}]
      livenessProbe: {httpGet: {port: http}}
      startupProbe: {tcpSocket: {port: 9999}}
      readinessProbe: {httpGet: {port: health}}  #! unknown-port-name
    - name: b
      image: b
      livenessProbe: {tcpSocket: {port: http}}  #! unknown-port-name
      lifecycle: {preStop: {httpGet: {port: http}}}  #! unknown-port-name
---
# A leading zero matters only before octal digits.
apiVersion: v1
kind: Service
metadata: {name: a, namespace: octal}
spec:
  ports: [{port: 0443}]  #! octal-port
---
apiVersion: v1
kind: Service
metadata: {name: b, namespace: octal}
spec:
  ports: [{port: 080, targetPort: 07}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: c, namespace: octal}
spec:
  podSelector: {}
  ingress:
    - ports: [{port: 053}]  #! octal-port
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: d, namespace: octal}
spec:
  gatewayClassName: c
  listeners: [{name: a, protocol: HTTP, port: 0443}]  #! octal-port
