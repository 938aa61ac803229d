# Pinned images, requests and limits, and readiness probes.

# Every image has a digest, or a tag other than `latest`, so that a restart runs the same code.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reliability-pinned-image
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods, replicationcontrollers]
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
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template : object.spec.template
  - name: containers
    expression: variables.pod.spec.containers + variables.pod.spec.?initContainers.orValue([])
  validations:
  - expression: |-
      variables.containers.all(c, !has(c.image) || c.image.contains('@') ||
        c.image.lastIndexOf(':') > c.image.lastIndexOf('/') && !c.image.endsWith(':latest'))
    message: an image must be pinned; give it a version tag or a digest
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reliability-pinned-image
spec:
  policyName: reliability-pinned-image
  validationActions: [Deny]
---
# Every container requests CPU and memory and has a memory limit, unless the pod sets them for all. A limit with no
# request counts as the request, as it does in a Pod. A CPU limit is not asked for.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reliability-resources
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods, replicationcontrollers]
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
      object.kind == 'CronJob' ? object.spec.jobTemplate.spec.template : object.spec.template
  - name: containers
    expression: variables.pod.spec.containers + variables.pod.spec.?initContainers.orValue([])
  - name: shared
    expression: variables.pod.spec.?resources.orValue({})
  validations:
  - expression: |-
      ['cpu', 'memory'].all(name,
        name in variables.shared.?requests.orValue({}) || name in variables.shared.?limits.orValue({}) ||
        variables.containers.all(c,
          name in c.resources.?requests.orValue({}) || name in c.resources.?limits.orValue({})))
    message: a container must set resources.requests for cpu and memory
  - expression: variables.shared.?limits.?memory.hasValue() || variables.containers.all(c, c.resources.?limits.?memory.hasValue())
    message: a container must set resources.limits.memory
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reliability-resources
spec:
  policyName: reliability-resources
  validationActions: [Deny]
---
# Every container of a pod that runs until it is stopped has a readiness probe.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reliability-readiness-probe
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [pods, replicationcontrollers]
    - apiGroups: [apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [deployments, statefulsets, daemonsets, replicasets]
  variables:
  - name: pod
    expression: |-
      object.kind == 'Pod' ? object : object.spec.template
  validations:
  - expression: variables.pod.spec.restartPolicy != 'Always' || variables.pod.spec.containers.all(c, has(c.readinessProbe))
    message: a long-running container must have a readinessProbe
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reliability-readiness-probe
spec:
  policyName: reliability-readiness-probe
  validationActions: [Deny]
