//! Pod templates, selectors and the like inside custom resources.

use crate::support::{Repo, assert_marked};

const ROLLOUT: &str = "apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: shop}
spec:
  selector: {matchLabels: {app: shop}}
  template:
    metadata: {labels: {app: shop}}
    spec:
      containers:
      - name: shop
        image: shop:1
";

/// They are all warnings, and there is no other finding.
#[track_caller]
fn assert_warnings(manifest: &str) {
    assert_marked(&[], manifest, &["warning"], false);
    assert_marked(&[], manifest, &["error", "warning", "note"], false);
}

#[test]
fn a_pod_template_gets_the_rules_of_pods_as_warnings() {
    assert_warnings(ROLLOUT);
    assert_warnings(&format!(
        "{ROLLOUT}        imagePullpolicy: Always #! unknown-field
        ports: [{{containerPort: 70000}}] #! port-range
        resources: {{limits: {{memory: 1GB}}}} #! invalid-quantity
        volumeMounts: [{{name: data, mountPath: /data}}] #! undefined-reference
"
    ));
}

#[test]
fn a_template_that_is_not_used_or_not_whole_is_left_alone() {
    let (header, _) = ROLLOUT.split_once("  template").unwrap();
    let reference = "  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}\n";
    assert_warnings(&format!("{header}{reference}  template: {{spec: {{containers: []}}}}\n"));
    assert_warnings(&ROLLOUT.replace("name: shop\n        image: shop:1", "name: ${NAME}\n        image: ${IMAGE}"));
    let patch = Repo::new().with(".kubevet.yaml", "patches: [a.yaml]\n");
    assert_eq!(patch.with("a.yaml", ROLLOUT.replace("image: shop:1", "args: [-v]")).findings(&[]), [""; 0]);
}

#[test]
fn a_selector_is_checked_only_where_kubernetes_own_code_reads_it() {
    assert_warnings(
        "apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  ruleSelector: {matchExpressions: [{key: team, operator: Equals, values: [a]}]} #! unsupported-value
  tolerations: [{key: gpu, operator: Exists, value: 'yes'}] #! forbidden-field
  containers: [{name: prometheus, args: [--merged-with-the-operators-own]}]
---
apiVersion: cilium.io/v2
kind: CiliumNetworkPolicy
metadata: {name: dns}
spec:
  endpointSelector: {matchLabels: {'k8s:io.kubernetes.pod.namespace': kube-system}}
  ingress: [{}]
",
    );
}

#[test]
fn what_the_schema_has_reported_is_not_reported_again() {
    let manifest = "apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: mail}
spec:
  triggers: [{type: cron, metadata: {}}]
  jobTargetRef:
    template:
      spec:
        hostNetwork: 'no' #! wrong-type
        containers:
        - image: mail:1 #! catalogue-mismatch
          comand: [send] #! catalogue-mismatch
";
    assert_marked(&[], manifest, &["error", "warning", "note"], false);
}
