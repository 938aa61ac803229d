//! The server's verdict on structure, metadata and networking objects. Each `#!` names the errors of its line.

use crate::support::{Repo, assert_marked};

/// Warnings have tests of their own, so only errors are compared.
#[track_caller]
fn assert_errors(version: &str, manifest: &str) {
    assert_marked(&["--kubernetes-version", version], manifest, &["error"], true);
}

fn object(api_version: &str, kind: &str, body: &str) -> String {
    format!("---\napiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n{}\n", body.trim_start_matches('\n'))
}

fn networking(kind: &str, body: &str) -> String {
    object("networking.k8s.io/v1", kind, body)
}

fn services(specs: &[&str]) -> String {
    specs.iter().map(|spec| object("v1", "Service", &format!("spec: {spec}"))).collect()
}

/// The message and help of the only finding.
#[track_caller]
fn advice(version: &str, manifest: &str) -> String {
    let report = Repo::new().with("a.yaml", manifest).report(&["--kubernetes-version", version]);
    let [finding] = report["findings"].as_array().unwrap().as_slice() else { panic!("{report:#}") };
    format!("{} / {}", finding["message"].as_str().unwrap(), finding["help"].as_str().unwrap_or_default())
}

#[test]
fn network_policy() {
    let body = r#"
spec: #! pod-selector-required
  policyTypes: [Ingress, egress] #! unsupported-value
  ingress:
  -
  - from:
    - {} #! invalid-peer
    - podSelector: #! invalid-peer
    - {podSelector: {}, namespaceSelector: {}}
    - {ipBlock: {cidr: 10.0.0.0/8}, podSelector: {}} #! invalid-peer
    - {ipBlock: {cidr: 10.0.0.0/8}, podSelector: null}
    - ipBlock: {} #! required-field
    - ipBlock: {cidr: 10.0.0.1, except: [10.0.0.0/8]} #! invalid-address
    - ipBlock:
        cidr: 10.0.0.0/8
        except:
        - 10.1.0.0/16
        - ::ffff:10.1.0.0/112
        - 10.0.0.0/8 #! except-outside-cidr
        - 11.0.0.0/16 #! except-outside-cidr
        - 2001:db8::/32 #! except-outside-cidr
        - 10.0.0.0/33 #! invalid-address
    - podSelector:
        matchExpressions:
        - {key: a, operator: In} #! required-field
        - {key: a, operator: Exists, values: [b]} #! forbidden-field
    ports:
    - {}
    - {port: 80, endPort: 80}
    - {port: 0} #! port-range
    - {port: 80-90} #! port-range
    - {port: "80"} #! invalid-name
    - {port: HTTP} #! invalid-name
    - {endPort: 90} #! port-range
    - {port: http, endPort: 90} #! port-range
    - {port: 91, endPort: 90} #! port-range
    - {port: 1.5, endPort: 90} #! wrong-type
    - {protocol: ""} #! unsupported-value"#;
    assert_errors("1.34", &networking("NetworkPolicy", body));
}

#[test]
fn an_ambiguous_range_is_a_warning_until_the_server_refuses_it() {
    for cidr in ["10.0.0.7/8", "010.0.0.0/8", "::ffff:10.0.0.0/104"] {
        let body = format!("spec:\n  podSelector: {{}}\n  ingress:\n  - from:\n    - ipBlock: {{cidr: '{cidr}'}}");
        let repo = Repo::new().with("a.yaml", networking("NetworkPolicy", &body));
        assert_eq!(repo.findings(&["--kubernetes-version", "1.35"]), ["a.yaml:9 ambiguous-address"]);
        assert_eq!(repo.findings(&["--kubernetes-version", "1.36"]), ["a.yaml:9 invalid-address"]);
    }
}

#[test]
fn ingress_and_its_class() {
    let ingress = r#"
spec:
  tls:
  - hosts: [192.0.2.1, "*.com"]
  - hosts: [""] #! invalid-host
  rules:
  - {}
  - host: 1.2.3.999
  - host: 192.0.2.1 #! invalid-host
  - host: a.*.com #! invalid-host
  - host: example.com. #! invalid-host
  - http: {} #! required-field
  - http:
      paths:
      - {pathType: ImplementationSpecific, backend: &ok {service: {name: a, port: {name: "", number: 80}}}}
      - {path: /, backend: *ok} #! path-type
      - {path: /, pathType: prefix, backend: *ok} #! path-type
      - {pathType: Prefix, backend: *ok} #! invalid-path
      - {path: /a//b, pathType: ImplementationSpecific, backend: *ok}
      - {path: /a//b, pathType: Exact, backend: *ok} #! invalid-path
      - {path: /a/.., pathType: Prefix, backend: *ok} #! invalid-path
      - {path: /, pathType: Exact} #! required-field
      - {path: /, pathType: Exact, backend: {service: {name: a}}} #! required-field
      - {path: /, pathType: Exact, backend: {service: {name: a, port: {name: b, number: 1}}}} #! conflicting-fields
      - {path: /, pathType: Exact, backend: {service: {name: 1a, port: {number: 1}}}} #! invalid-name
      - {path: /, pathType: Exact, backend: {resource: {kind: a/b, name: a}}} #! invalid-name"#;
    let classes = [
        "spec: {controller: a/b}",
        "spec: {controller: nginx} #! invalid-name",
        "spec: {controller: a/b, parameters: {kind: K, name: a, namespace: b}} #! forbidden-field",
        "spec: {controller: a/b, parameters: {kind: K, name: a, scope: Namespace}} #! required-field",
    ];
    let empty = networking("Ingress", "spec: {} #! required-field");
    assert_errors(
        "1.34",
        &(networking("Ingress", ingress) + &empty + &classes.map(|class| networking("IngressClass", class)).concat()),
    );
}

#[test]
fn service() {
    let specs = [
        "{clusterIP: None}",
        "{clusterIP: None, ipFamilies: [IPv4, IPv6]}",
        "{type: ExternalName, externalName: db.example.com.}",
        "{ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP}], loadBalancerIP: nonsense}",
        "{} #! required-field",
        "{type: nodeport, ports: [{port: 1, nodePort: 30001}]} #! unsupported-value",
        "{ports: [{name: a, port: 53}, {name: b, port: 53}]} #! duplicate-entry",
        "{type: NodePort, clusterIP: None} #! conflicting-fields",
        "{type: ExternalName, externalName: a, clusterIP: None} #! forbidden-field",
        "{ports: [{port: 1}], clusterIPs: [10.96.0.5]} #! forbidden-field",
        "{ports: [{port: 1}], clusterIP: 10.96.0.5, ipFamilies: [IPv6]} #! ip-family",
        "{ports: [{port: 1}], externalIPs: [127.0.0.1]} #! invalid-address",
        "{ports: [{port: 1}], externalTrafficPolicy: Local} #! forbidden-field",
        "{ports: [{port: 1}], externalTrafficPolicy: Local, externalIPs: [192.0.2.1]}",
        "{ports: [{port: 1}], loadBalancerSourceRanges: [10.0.0.0/8]} #! forbidden-field",
        "{ports: [{port: 1}], type: LoadBalancer, loadBalancerSourceRanges: [' 10.0.0.0/8']}",
        "{ports: [{port: 1}], type: LoadBalancer, healthCheckNodePort: 31000} #! forbidden-field",
    ];
    assert_errors("1.34", &services(&specs));
}

#[test]
fn endpoints_and_cluster_addresses() {
    let slice = |body| object("discovery.k8s.io/v1", "EndpointSlice", body);
    let manifests = [
        object("v1", "Endpoints", "subsets: [{ports: [{port: 1}]}] #! required-field"),
        object("v1", "Endpoints", "subsets: [{addresses: [{ip: 169.254.0.1}]}] #! invalid-address"),
        slice("addressType: IPv4"),
        slice("addressType: IPv4\nendpoints: [{addresses: ['2001:db8::1']}] #! ip-family"),
        slice("addressType: IPv6\nendpoints: [{addresses: ['2001:DB8::1']}] #! invalid-address"),
        slice("addressType: FQDN\nendpoints: [{addresses: [localhost]}] #! invalid-host"),
        slice("addressType: IPv4\nports: [{port: 1}, {port: 2}] #! duplicate-entry"),
        networking("ServiceCIDR", "spec: {cidrs: [10.0.0.7/8]} #! invalid-address"),
        networking("ServiceCIDR", "spec: {cidrs: [10.0.0.0/8, 11.0.0.0/8]} #! ip-family"),
        object("v1", "Namespace", "spec: {finalizers: [kubernetes, mine]} #! invalid-name"),
        "---\napiVersion: v1\nkind: Binding\nmetadata: {name: a, namespace: a/b} #! invalid-name\ntarget: {name: a}\n"
            .into(),
        object("v1", "Binding", "target: {kind: Pod, name: a} #! unsupported-value"),
    ];
    assert_errors("1.34", &manifests.concat());
}

#[test]
fn metadata() {
    let owner = |uid| format!("{{apiVersion: v1, kind: Pod, name: a, uid: {uid}, controller: true}}");
    let manager = |field| {
        let owned = format!("fieldsType: FieldsV1, fieldsV1: {{'f:metadata': {{'f:labels': {{'f:{field}': {{}}}}}}}}");
        format!(
            "name: a, labels: {{a: b}}, managedFields: [{{manager: {}, operation: Apply, apiVersion: v1, {owned}}}]",
            "m".repeat(129)
        )
    };
    let cases = [
        ("ConfigMap", "generateName: a-".to_owned(), ""),
        ("ConfigMap", "name: a, generateName: a.".into(), "invalid-name"),
        ("ConfigMap", "namespace: a".into(), "required-field"),
        ("LimitRange", "namespace: a".into(), ""),
        ("ConfigMap", "name: a, namespace: a.b".into(), "invalid-name"),
        ("Namespace", "name: a, namespace: A".into(), ""),
        ("Namespace", "name: a.b".into(), "invalid-name"),
        ("ConfigMap", "name: a, labels: {a: null}, annotations: {Example.com/A: b c}".into(), ""),
        ("ConfigMap", "name: a, labels: {Example.com/A: b}".into(), "invalid-label"),
        ("ConfigMap", "name: a, finalizers: [orphan, foregroundDeletion]".into(), "conflicting-fields"),
        ("ConfigMap", "name: a, creationTimestamp: ''".into(), "invalid-value"),
        ("ConfigMap", "name: a, generation: -1".into(), "out-of-range"),
        ("ConfigMap", format!("name: a, annotations: {{a: {}}}", "x".repeat(256 << 10)), "too-large"),
        ("ConfigMap", format!("name: a, ownerReferences: [{}, {}]", owner("a"), owner("a")), ""),
        ("ConfigMap", format!("name: a, ownerReferences: [{}, {}]", owner("a"), owner("b")), "conflicting-fields"),
        ("ConfigMap", manager("a"), ""),
        ("ConfigMap", manager("other"), "too-large"),
    ];
    let document = |(kind, metadata, rule): &(&str, String, &str)| {
        format!(
            "---\napiVersion: v1\nkind: {kind}\nmetadata: {{{metadata}}} #{}\n",
            if rule.is_empty() { String::new() } else { format!("! {rule}") }
        )
    };
    assert_errors("1.34", &cases.iter().map(document).collect::<String>());
}

#[test]
fn one_mistake_gives_one_finding_that_says_what_was_meant() {
    let policy = |body| networking("NetworkPolicy", body);
    let cases = [
        (policy("spec: {podSelecter: {}}"), "did you mean `podSelector`?"),
        (policy("spec: {podSelector: {policyTypes: [Ingress]}}"), "`policyTypes` belongs one level up"),
        (policy("spec:\n  podSelector:\n  matchLabels: {a: b}"), "one level down, under `podSelector`"),
        (policy("spec: {podSelector: {}}\nstatus: {}"), "removed from NetworkPolicy in Kubernetes 1.28"),
        (policy("spec: {podSelector: {matchLabels: {a: no}}}"), "YAML reads `no` as false; quote it"),
        (policy("spec: []"), "takes a map, not a list"),
        (object("v1", "Servce", ""), "did you mean `Service`?"),
        (object("app/v1", "Deployment", ""), "write `apps/v1`"),
        (object("networking.k8.io/v1", "Ingress", ""), "write `networking.k8s.io/v1`"),
        (object("batch/v1beta1", "CronJob", ""), "removed in Kubernetes 1.25 / write `batch/v1`"),
        (object("autoscaling/v2beta2", "HorizontalPodAutoscaler", ""), "removed in Kubernetes 1.26"),
        (services(&["{ports: [{port: '80'}]}"]), "remove the quotes"),
        ("kind: Service\nmetadata: {name: a}\n".into(), "write `apiVersion: v1`"),
        ("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, clusterName: b}\n".into(), "in Kubernetes 1.25"),
    ];
    for (manifest, words) in cases {
        assert!(advice("1.34", &manifest).contains(words), "{}", advice("1.34", &manifest));
    }
    assert!(
        advice("1.29", &services(&["{ports: [{port: 1}], trafficDistribution: PreferClose}"]))
            .contains("only from Kubernetes 1.30")
    );
    assert!(advice("1.32", &networking("ServiceCIDR", "")).contains("only from Kubernetes 1.33"));
}

#[test]
fn a_custom_resource_may_share_the_name_of_a_kind() {
    assert_errors(
        "1.34",
        &(object("crd.projectcalico.org/v1", "NetworkPolicy", "spec: {order: 1}")
            + &object("serving.knative.dev/v1", "Service", "")),
    );
}

#[test]
fn kubectl_is_stricter_inside_a_list() {
    let list = "apiVersion: v1\nkind: ConfigMapList\nitems:\n- metadata: {name: a}\n  data: {a: } #! wrong-type\n- metadata: {name: b, finalizers: [null]} #! wrong-type\n";
    assert_errors("1.34", list);
}
