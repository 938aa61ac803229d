apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {stage: production}
  annotations: {example.com/max-replicas: "5"}
---
apiVersion: v1
kind: Namespace
metadata:
  name: lab
  labels: {stage: test}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: registries
  namespace: shop
  labels: {example.com/rule: registries}
data:
  allowed: registry.example.com/,ghcr.io/example/
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: known-registries
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}
    excludeResourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: ["*"], resources: [deployments], resourceNames: [Web, web.app]}
  matchConditions:
  - name: has-pods
    expression: has(object.spec.template)
  variables:
  - name: allowed
    expression: params.data.allowed.split(',')
  - name: foreign
    expression: object.spec.template.spec.containers.filter(c, !variables.allowed.exists(start, c.image.startsWith(start)))
  validations:
  - expression: variables.foreign.size() == 0
    messageExpression: "'the image %s is from an unknown registry'.format([variables.foreign[0].image])"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: known-registries
spec:
  policyName: known-registries
  validationActions: [Deny, Audit]
  paramRef:
    selector:
      matchLabels: {example.com/rule: registries}
    parameterNotFoundAction: Allow
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: replicas
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments, statefulsets]}
  validations:
  - expression: object.spec.replicas >= 2
    message: run at least two replicas
    reason: Invalid
  - expression: object.spec.replicas <= int(namespaceObject.metadata.annotations['example.com/max-replicas'])
  auditAnnotations:
  - key: replicas
    valueExpression: string(object.spec.replicas)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: replicas
spec:
  policyName: replicas
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchLabels: {stage: production}
    objectSelector:
      matchExpressions:
      - {key: tier, operator: NotIn, values: [batch]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: containers
spec:
  matchConstraints:
    resourceRules:
    - {apiGroups: ["", apps, batch], apiVersions: [v1], operations: [CREATE], resources: [pods, deployments, jobs]}
  variables:
  - name: pod
    expression: "request.resource.resource == 'pods' ? object.spec : object.spec.template.spec"
  validations:
  - expression: variables.pod.containers.all(c, c.imagePullPolicy == 'IfNotPresent')
  - expression: variables.pod.containers.all(c, quantity(c.resources.limits.memory).compareTo(quantity('2Gi')) <= 0)
  - expression: variables.pod.containers.all(c, c.resources.requests.cpu.matches('^([0-9]+m|1)$'))
  - expression: variables.pod.containers.all(c, c.?ports.orValue([]).all(p, p.protocol == 'TCP' && p.containerPort > 1024))
  - expression: variables.pod.containers.all(c, !has(c.readinessProbe) || c.readinessProbe.periodSeconds in [5, 10])
  - expression: "!has(variables.pod.hostNetwork) && variables.pod.terminationGracePeriodSeconds <= 60"
  - expression: variables.pod.?serviceAccountName.orValue('default') != 'default'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: containers
spec: {policyName: containers, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: services
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [services/*], scope: Namespaced}
  validations:
  - expression: object.spec.type == 'ClusterIP' || object.spec.loadBalancerSourceRanges.all(r, cidr('10.0.0.0/8').containsCIDR(r))
  - expression: object.spec.ports.all(p, type(p.targetPort) == string || p.targetPort == p.port)
  - expression: sets.contains(['http', 'https', 'metrics'], object.spec.ports.map(p, p.name))
  - expression: object.spec.selector.all(key, value, key.lowerAscii() == key && value.size() < 20)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: services
spec: {policyName: services, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: owned
spec:
  matchConstraints:
    matchPolicy: Exact
    resourceRules:
    - {apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: [secrets, roles, rolebindings, horizontalpodautoscalers]}
    namespaceSelector:
      matchExpressions:
      - {key: stage, operator: Exists}
  validations:
  - expression: object.metadata.labels['example.com/team'].matches('^[a-z]+$')
  - expression: request.namespace == object.metadata.namespace && oldObject == null && !object.metadata.name.contains('.')
  - expression: object.kind != 'Secret' || object.type == 'Opaque' && object.data.all(key, size(object.data[key]) >= 8)
  - expression: object.kind != 'Role' || object.rules.all(rule, !('*' in rule.verbs) && rule.verbs.isSorted())
  - expression: object.kind != 'RoleBinding' || object.subjects.exists_one(s, s.?apiGroup.hasValue())
  - expression: "!has(object.spec) || object.spec.maxReplicas / object.spec.minReplicas <= 4"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: owned
spec: {policyName: owned, validationActions: [Deny]}
