apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: guard}
webhooks:
- name: pods.guard.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: None
  failurePolicy: Fail
  matchPolicy: Equivalent
  timeoutSeconds: 5
  clientConfig:
    caBundle: ZXhhbXBsZQ==
    service: {name: guard, namespace: guard, path: /validate/pods, port: 8443}
  namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
  objectSelector: {matchLabels: {guarded: "true"}}
  matchConditions: [{name: not-a-dry-run, expression: "!request.dryRun"}]
  rules:
  - {operations: [CREATE, UPDATE], apiGroups: ["", apps], apiVersions: [v1], resources: [pods, pods/exec, "*/scale"], scope: Namespaced}
- name: all.guard.example.com
  admissionReviewVersions: [v1]
  sideEffects: NoneOnDryRun
  clientConfig: {url: "https://guard.example.com:8443/validate"}
  rules: [{operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], scope: "*"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: injector}
webhooks:
- name: inject.mesh.example.com
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Ignore
  matchPolicy: Exact
  reinvocationPolicy: IfNeeded
  clientConfig: {service: {name: injector, namespace: mesh}}
  rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: ["*", "pods/*"], scope: Cluster}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: false
  caBundle: ZXhhbXBsZQ==
  service: {name: metrics, namespace: monitoring, port: 443}
