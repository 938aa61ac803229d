apiVersion: v1
kind: Pod
metadata:
  name: confined
  namespace: pods
  annotations:
    container.apparmor.security.beta.kubernetes.io/app: localhost/app-profile
    controller.kubernetes.io/pod-deletion-cost: "-10"
spec:
  os: {name: linux}
  hostUsers: false
  shareProcessNamespace: true
  serviceAccountName: confined
  automountServiceAccountToken: false
  imagePullSecrets: [{name: registry-login}]
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    runAsNonRoot: true
    fsGroup: 2000
    fsGroupChangePolicy: OnRootMismatch
    supplementalGroups: [3000, 3001]
    supplementalGroupsPolicy: Strict
    seLinuxChangePolicy: Recursive
    seLinuxOptions: {user: system_u, role: system_r, type: container_t, level: "s0:c1,c2"}
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
    sysctls:
    - {name: net.ipv4.ip_local_port_range, value: 1024 65000}
    - {name: kernel/shm_rmid_forced, value: "1"}
  containers:
  - name: app
    image: registry.example.com/app:1
    securityContext:
      runAsUser: 1001
      runAsGroup: 1001
      runAsNonRoot: true
      privileged: false
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      procMount: Unmasked
      capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}
      seLinuxOptions: {level: "s0:c3"}
      seccompProfile: {type: Localhost, localhostProfile: profiles/app.json}
      appArmorProfile: {type: Localhost, localhostProfile: app-profile}
---
apiVersion: v1
kind: Pod
metadata:
  name: on-the-host
  namespace: pods
  annotations:
    seccomp.security.alpha.kubernetes.io/pod: unconfined
    container.seccomp.security.alpha.kubernetes.io/agent: localhost/agent.json
spec:
  hostNetwork: true
  hostPID: true
  hostIPC: true
  serviceAccount: node-agent
  dnsPolicy: ClusterFirstWithHostNet
  nodeName: node-a.example.com
  securityContext:
    seccompProfile: {type: Unconfined}
    sysctls: [{name: vm.swappiness, value: "10"}]
  volumes: [{name: root, hostPath: {path: /, type: Directory}}]
  containers:
  - name: agent
    image: registry.example.com/agent:1
    ports: [{containerPort: 9100, hostPort: 9100}, {containerPort: 9101}]
    securityContext:
      privileged: true
      allowPrivilegeEscalation: true
      procMount: Default
      capabilities: {add: [CAP_SYS_ADMIN]}
      seccompProfile: {type: Localhost, localhostProfile: agent.json}
    volumeMounts: [{name: root, mountPath: /host, mountPropagation: Bidirectional}]
---
apiVersion: v1
kind: Pod
metadata: {name: windows-host-process, namespace: pods}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext:
    runAsNonRoot: false
    windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}
  initContainers: [{name: prepare, image: "registry.example.com/prepare:1"}]
  containers:
  - name: installer
    image: registry.example.com/installer:1
    securityContext:
      windowsOptions: {hostProcess: true, runAsUserName: ContainerUser, gmsaCredentialSpecName: web-account, gmsaCredentialSpec: "{}"}
