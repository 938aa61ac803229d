# TLS, no snippets, no node ports, and NetworkPolicies that keep out the internet and the metadata service.

# Every host of an Ingress is listed under `tls`, by name or by a wildcard. A rule with no host needs any `tls` entry.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: network-ingress-tls
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [networking.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [ingresses]
  variables:
  - name: hosts
    expression: object.spec.?tls.orValue([]).map(tls, tls.?hosts.orValue([]).join(' ')).join(' ').split(' ')
  validations:
  - expression: |-
      object.spec.?rules.orValue([]).all(rule, !has(rule.host) ? has(object.spec.tls) :
        rule.host in variables.hosts ||
        rule.host.contains('.') && '*' + rule.host.substring(rule.host.indexOf('.')) in variables.hosts)
    message: an Ingress host must have TLS; list it in spec.tls
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: network-ingress-tls
spec:
  policyName: network-ingress-tls
  validationActions: [Deny]
---
# No Ingress has an annotation that injects raw configuration into its controller.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: network-no-snippets
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [networking.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [ingresses]
  validations:
  - expression: object.metadata.?annotations.orValue({}).all(key, !key.endsWith('-snippet') && !key.endsWith('-snippets'))
    message: an Ingress must not have snippet annotations
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: network-no-snippets
spec:
  policyName: network-no-snippets
  validationActions: [Deny]
---
# No Service is of type NodePort, or has `externalIPs`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: network-no-node-port
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [services]
  validations:
  - expression: object.spec.type != 'NodePort'
    message: a Service must not be of type NodePort; use an Ingress, a Gateway or a LoadBalancer
  - expression: |-
      !has(object.spec.externalIPs)
    message: a Service must not have externalIPs
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: network-no-node-port
spec:
  policyName: network-no-node-port
  validationActions: [Deny]
---
# No NetworkPolicy lets in the whole internet, by a `/0` or `/1` block or by a rule with no `from`.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: network-no-open-ingress
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [networking.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [networkpolicies]
  variables:
  - name: rules
    expression: |-
      'Ingress' in object.spec.policyTypes ? object.spec.?ingress.orValue([]) : []
  validations:
  - expression: |-
      variables.rules.all(rule, has(rule.from) && rule.from.all(peer,
        !has(peer.ipBlock) || !peer.ipBlock.cidr.endsWith('/0') && !peer.ipBlock.cidr.endsWith('/1')))
    message: an ingress rule must not let in the whole internet; name its sources in from
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: network-no-open-ingress
spec:
  policyName: network-no-open-ingress
  validationActions: [Deny]
---
# No NetworkPolicy opens the link-local range at 169.254.169.254, where clouds serve credentials. A rule with no `to`
# opens it too, unless it is only for DNS.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: network-no-link-local-egress
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [networking.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [networkpolicies]
  variables:
  - name: rules
    expression: |-
      'Egress' in object.spec.policyTypes ? object.spec.?egress.orValue([]) : []
  validations:
  - expression: |-
      variables.rules.all(rule, rule.?to.orValue([]).all(peer, !has(peer.ipBlock) ||
        peer.ipBlock.?except.orValue([]).exists(range, isCIDR(range) && cidr(range).containsIP('169.254.169.254')) ||
        !isCIDR(peer.ipBlock.cidr) || !cidr(peer.ipBlock.cidr).containsIP('169.254.169.254')))
    message: an egress block must not cover the link-local range; add 169.254.0.0/16 to except
  - expression: |-
      variables.rules.all(rule, has(rule.to) ||
        has(rule.ports) && rule.ports.all(p, p.?port.orValue(0) == 53 && !has(p.endPort)))
    message: an egress rule must name its destinations in to, or it covers the link-local range
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: network-no-link-local-egress
spec:
  policyName: network-no-link-local-egress
  validationActions: [Deny]
