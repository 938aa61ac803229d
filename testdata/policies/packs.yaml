# Each mark names the findings of its line when every pack is on.
apiVersion: apps/v1
kind: Deployment
metadata: {name: careful}
spec:
  selector: {matchLabels: {app: careful}}
  template:
    metadata: {labels: {app: careful}}
    spec:
      hostNetwork: false
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
      - name: web
        image: registry.example.com:5000/web:1.4
        resources: {requests: {cpu: 100m}, limits: {memory: 1Gi}}
        readinessProbe: {tcpSocket: {port: 80}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: careless}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          hostPID: true #! policy/pod-security-baseline
          securityContext:
            runAsNonRoot: true
            seccompProfile: {type: Unconfined} #! policy/pod-security-baseline
          volumes:
          - name: host
            hostPath: {path: /} #! policy/pod-security-baseline
          - name: share
            nfs: {server: files, path: /} #! policy/pod-security-restricted
          containers:
          - name: job
            image: registry.example.com:5000/job #! policy/reliability-pinned-image
            resources: #! policy/reliability-resources
              requests: {cpu: 1, memory: 1Gi}
            securityContext: #! policy/pod-security-restricted
              runAsUser: 0 #! policy/pod-security-restricted
              capabilities:
                drop: [ALL]
                add:
                - CHOWN #! policy/pod-security-restricted
                - SYS_ADMIN #! policy/pod-security-baseline
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  securityContext: {runAsNonRoot: true}
  containers:
  - name: app #! policy/reliability-readiness-probe
    image: app:2
    resources: {limits: {cpu: 1, memory: 1Gi}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations:
    nginx.ingress.kubernetes.io/server-snippet: return 200; #! policy/network-no-snippets
spec:
  tls: [{hosts: [example.com, "*.example.com"], secretName: web}]
  rules:
  - host: example.com
  - host: shop.example.com
  - host: a.b.example.com #! policy/network-ingress-tls
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: NodePort #! policy/network-no-node-port
  externalIPs: [192.0.2.1] #! policy/network-no-node-port
  ports: [{port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: open}
spec:
  podSelector: {}
  ingress:
  - from:
    - ipBlock: {cidr: 10.0.0.0/8}
    - ipBlock: {cidr: "::/0"} #! policy/network-no-open-ingress
  egress:
  - ports: [{port: 53, protocol: UDP}]
  - to:
    - ipBlock: {cidr: 0.0.0.0/0, except: [169.254.0.0/16]}
    - ipBlock: {cidr: 128.0.0.0/1} #! policy/network-no-link-local-egress
  - ports: [{port: 443}] #! policy/network-no-link-local-egress
