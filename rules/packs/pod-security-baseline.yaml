# The baseline Pod Security Standard, on pods and on the template of every workload.

# Pods keep out of the host's namespaces, files and ports, and gain no privileges beyond a container's defaults.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pod-security-baseline
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods, pods/ephemeralcontainers, replicationcontrollers, podtemplates]
    - apiGroups: [apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [deployments, statefulsets, daemonsets, replicasets]
    - apiGroups: [batch]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [jobs, cronjobs]
  variables:
  - name: pod
    expression: |-
      object.kind == 'Pod' ? object :
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template :
      object.kind == 'PodTemplate' ? object.template : object.spec.template
  - name: containers
    expression: |-
      variables.pod.spec.containers + variables.pod.spec.?initContainers.orValue([]) +
      variables.pod.spec.?ephemeralContainers.orValue([])
  - name: contexts
    expression: variables.containers.map(c, has(c.securityContext), c.securityContext) + [variables.pod.spec.securityContext]
  validations:
  - expression: |-
      !variables.pod.spec.?hostNetwork.orValue(false)
    message: a pod must not share the host's network; remove hostNetwork
  - expression: |-
      !variables.pod.spec.?hostPID.orValue(false)
    message: a pod must not see the host's processes; remove hostPID
  - expression: |-
      !variables.pod.spec.?hostIPC.orValue(false)
    message: a pod must not share the host's IPC; remove hostIPC
  - expression: variables.contexts.all(s, !s.?privileged.orValue(false))
    message: a container must not be privileged
  - expression: variables.contexts.all(s, !s.?windowsOptions.?hostProcess.orValue(false))
    message: a container must not run as a Windows host process
  - expression: |-
      variables.contexts.all(s, s.?capabilities.?add.orValue([]).all(name, name in [
        'AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'NET_BIND_SERVICE', 'SETFCAP',
        'SETGID', 'SETPCAP', 'SETUID', 'SYS_CHROOT']))
    message: a container must not add a capability beyond the default set
  - expression: variables.pod.spec.?volumes.orValue([]).all(v, !has(v.hostPath))
    message: a pod must not mount a path of the host
  - expression: variables.containers.all(c, c.?ports.orValue([]).all(p, !has(p.hostPort)))
    message: a container must not take a port of the host; use a Service
  - expression: |-
      variables.containers.all(c,
        [?c.?livenessProbe, ?c.?readinessProbe, ?c.?startupProbe, ?c.?lifecycle.?postStart, ?c.?lifecycle.?preStop]
          .all(h, !h.?httpGet.?host.hasValue() && !h.?tcpSocket.?host.hasValue()))
    message: a probe or hook must not name a host
  - expression: |-
      variables.contexts.all(s, s.?appArmorProfile.?type.orValue('Localhost') in ['RuntimeDefault', 'Localhost']) &&
      variables.pod.metadata.?annotations.orValue({}).all(key,
        !key.startsWith('container.apparmor.security.beta.kubernetes.io/') ||
        variables.pod.metadata.annotations[key] in ['', 'runtime/default'] ||
        variables.pod.metadata.annotations[key].startsWith('localhost/'))
    message: AppArmor must stay on; use the runtime's default profile or a local one
  - expression: |-
      variables.contexts.all(s, !has(s.seLinuxOptions) ||
        !has(s.seLinuxOptions.user) && !has(s.seLinuxOptions.role) &&
        s.seLinuxOptions.?type.orValue('container_t') in
          ['container_t', 'container_init_t', 'container_kvm_t', 'container_engine_t'])
    message: SELinux options must set no user or role, and only a container type
  - expression: variables.contexts.all(s, s.?procMount.orValue('Default') == 'Default')
    message: a container must keep the masks on /proc; remove procMount
  - expression: variables.contexts.all(s, s.?seccompProfile.?type.orValue('Localhost') in ['RuntimeDefault', 'Localhost'])
    message: seccomp must stay on; use the type RuntimeDefault or Localhost
  - expression: |-
      variables.pod.spec.securityContext.?sysctls.orValue([]).all(s, s.name in [
        'kernel.shm_rmid_forced', 'net.ipv4.ip_local_port_range', 'net.ipv4.ip_local_reserved_ports',
        'net.ipv4.ip_unprivileged_port_start', 'net.ipv4.ping_group_range', 'net.ipv4.tcp_fin_timeout',
        'net.ipv4.tcp_keepalive_intvl', 'net.ipv4.tcp_keepalive_probes', 'net.ipv4.tcp_keepalive_time',
        'net.ipv4.tcp_rmem', 'net.ipv4.tcp_syncookies', 'net.ipv4.tcp_wmem'])
    message: a pod must set only the safe sysctls
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pod-security-baseline
spec:
  policyName: pod-security-baseline
  validationActions: [Deny]
