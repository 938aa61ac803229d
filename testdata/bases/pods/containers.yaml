apiVersion: v1
kind: Pod
metadata: {name: ports-and-probes, namespace: pods, labels: {app: probes}}
spec:
  restartPolicy: Always
  terminationGracePeriodSeconds: 45
  initContainers:
  - {name: migrate, image: "registry.example.com/migrate:3", command: [migrate], args: [up]}
  - name: proxy
    image: registry.example.com/proxy:1.4
    restartPolicy: Always
    ports: [{name: admin, containerPort: 9901}]
    startupProbe: {tcpSocket: {port: admin}}
    readinessProbe: {httpGet: {port: 9901}}
    livenessProbe: {exec: {command: [check]}}
    lifecycle: {preStop: {exec: {command: [drain]}}}
  containers:
  - name: web
    image: registry.example.com/web:2.1
    imagePullPolicy: IfNotPresent
    workingDir: /srv
    stdin: true
    stdinOnce: true
    tty: true
    terminationMessagePath: /tmp/last-words
    terminationMessagePolicy: FallbackToLogsOnError
    ports:
    - {name: http, containerPort: 8080, protocol: TCP, hostPort: 80, hostIP: 192.0.2.1}
    - {name: quic, containerPort: 8443, protocol: UDP, hostPort: 80}
    livenessProbe:
      httpGet: {path: /alive, port: http, host: localhost, scheme: HTTPS, httpHeaders: [{name: X-Probe, value: live}]}
      initialDelaySeconds: 5
      periodSeconds: 20
      timeoutSeconds: 2
      successThreshold: 1
      failureThreshold: 4
      terminationGracePeriodSeconds: 10
    readinessProbe: {grpc: {port: 9090, service: ready}, successThreshold: 2}
    startupProbe: {tcpSocket: {port: 8080, host: localhost}, successThreshold: 1, failureThreshold: 30}
    lifecycle:
      postStart: {httpGet: {path: /warm, port: 8080}}
      preStop: {sleep: {seconds: 15}}
  - name: logs
    image: registry.example.com/logs:1
    ports: [{containerPort: 2020, hostPort: 2020}]
    lifecycle: {preStop: {tcpSocket: {port: 2020}}}
---
apiVersion: v1
kind: Pod
metadata: {name: environment, namespace: pods}
spec:
  restartPolicy: OnFailure
  activeDeadlineSeconds: 3600
  containers:
  - name: worker
    image: registry.example.com/worker:5
    env:
    - {name: MODE, value: batch}
    - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
    - {name: ADDRESS, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
    - {name: TEAM, valueFrom: {fieldRef: {fieldPath: "metadata.labels['example.com/team']"}}}
    - {name: NOTE, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['Example.com/note']"}}}
    - {name: CORES, valueFrom: {resourceFieldRef: {containerName: worker, resource: limits.cpu, divisor: 1m}}}
    - {name: HEAP, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
    - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: log.level, optional: true}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: access, key: token, optional: false}}}
    envFrom:
    - {prefix: APP_, configMapRef: {name: settings, optional: true}}
    - {secretRef: {name: access, optional: false}}
---
apiVersion: v1
kind: Pod
metadata: {name: resources, namespace: pods}
spec:
  resourceClaims:
  - {name: gpu, resourceClaimName: shared-gpu}
  - {name: link, resourceClaimTemplateName: fast-link}
  initContainers:
  - name: fetch
    image: registry.example.com/fetch:1
    resources: {requests: {cpu: 0.1}, limits: {memory: 64M}}
  containers:
  - name: train
    image: registry.example.com/train:9
    resizePolicy:
    - {resourceName: cpu, restartPolicy: NotRequired}
    - {resourceName: memory, restartPolicy: RestartContainer}
    resources:
      requests: {cpu: 500m, memory: 1Gi, ephemeral-storage: 1G, hugepages-2Mi: 64Mi, example.com/gpu: 1}
      limits: {cpu: 2, memory: 2Gi, ephemeral-storage: 4G, hugepages-2Mi: 64Mi, example.com/gpu: 1}
      claims: [{name: gpu, request: large}, {name: link}]
---
apiVersion: v1
kind: Pod
metadata: {name: shared-budget, namespace: pods}
spec:
  restartPolicy: Never
  resources:
    requests: {cpu: 1, memory: 1Gi}
    limits: {cpu: 2, memory: 2Gi}
  initContainers:
  - {name: setup, image: "registry.example.com/setup:1", resources: {requests: {cpu: 800m}}}
  - {name: agent, image: "registry.example.com/agent:1", restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 64Mi}}}
  containers:
  - name: first
    image: registry.example.com/first:1
    resizePolicy: [{resourceName: memory, restartPolicy: NotRequired}]
    resources: {requests: {cpu: 400m, memory: 256Mi}, limits: {cpu: 1, memory: 1Gi}}
  - {name: second, image: "registry.example.com/second:1", resources: {limits: {cpu: 400m}}}
