# The restricted Pod Security Standard, which includes the baseline.

# Containers run as a user other than root, with no capabilities, under seccomp, and use only the core kinds of
# volume. What the baseline forbids is left to the baseline, so that one mistake is reported once.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pod-security-restricted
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
  - name: onWindows
    expression: variables.pod.spec.?os.?name.orValue('') == 'windows'
  validations:
  - expression: |-
      variables.pod.spec.?volumes.orValue([]).all(v, v.all(key, key in [
        'name', 'configMap', 'csi', 'downwardAPI', 'emptyDir', 'ephemeral', 'image', 'persistentVolumeClaim',
        'projected', 'secret', 'hostPath']))
    message: a pod must not mount this kind of volume directly; use a PersistentVolumeClaim
  - expression: variables.onWindows || variables.containers.all(c, !c.?securityContext.?allowPrivilegeEscalation.orValue(true))
    message: a container must set securityContext.allowPrivilegeEscalation to false
  - expression: |-
      variables.contexts.all(s, s.?runAsNonRoot.orValue(true)) && (
        has(variables.pod.spec.securityContext.runAsNonRoot) ||
        variables.containers.all(c, c.?securityContext.?runAsNonRoot.hasValue()))
    message: the pod or each container must set securityContext.runAsNonRoot to true
  - expression: variables.contexts.all(s, s.?runAsUser.orValue(1) != 0)
    message: a container must not run as user 0
  - expression: |-
      variables.onWindows || has(variables.pod.spec.securityContext.seccompProfile) ||
      variables.containers.all(c, c.?securityContext.?seccompProfile.hasValue())
    message: the pod or each container must set securityContext.seccompProfile.type to RuntimeDefault or Localhost
  - expression: variables.onWindows || variables.containers.all(c, 'ALL' in c.?securityContext.?capabilities.?drop.orValue([]))
    message: a container must list ALL in securityContext.capabilities.drop
  - expression: |-
      variables.contexts.all(s, s.?capabilities.?add.orValue([]).all(name, !(name in [
        'AUDIT_WRITE', 'CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'KILL', 'MKNOD', 'SETFCAP', 'SETGID', 'SETPCAP',
        'SETUID', 'SYS_CHROOT'])))
    message: a container must add no capability but NET_BIND_SERVICE
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pod-security-restricted
spec:
  policyName: pod-security-restricted
  validationActions: [Deny]
