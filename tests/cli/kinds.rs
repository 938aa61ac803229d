//! Workloads and the other built-in kinds. `cargo xtask conformance` confirms the same files with a real server.

use std::fs;

use crate::support::{Repo, assert_marks, testdata};

const RECORDED: &[&str] = &["--kubernetes-version", "1.34"];
const RESTART_RULES: &str = "restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]";

fn assert_cases(file: &str) {
    assert_marks(RECORDED, &fs::read_to_string(testdata(file)).unwrap());
}

fn pod(container: &str, spec: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: a}}\nspec: {{containers: [{{name: a, image: a, {container}}}], {spec}}}\n"
    )
}

fn service(name: &str, spec: &str) -> String {
    format!("apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{ports: [{{port: 80}}], {spec}}}\n")
}

/// The severity of each finding.
fn verdict(manifest: &str, version: &str) -> String {
    let report = Repo::new().with("a.yaml", manifest).report(&["--kubernetes-version", version]);
    let severities = report["findings"].as_array().unwrap().iter().map(|finding| finding["severity"].as_str().unwrap());
    severities.collect::<Vec<_>>().join(" ")
}

#[test]
fn pods() {
    assert_cases("kinds/pods.yaml");
}

#[test]
fn workloads() {
    assert_cases("kinds/workloads.yaml");
}

#[test]
fn other_kinds() {
    assert_cases("kinds/other.yaml");
}

#[test]
fn the_bases_are_silent_from_the_recorded_version_on() {
    // A copy, so that the rest of the test data is not in their scope.
    let files = walkdir::WalkDir::new(testdata("bases"))
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let repo = files.fold(Repo::new(), |repo, path| {
        repo.with(path.strip_prefix(testdata("bases")).unwrap(), fs::read(&path).unwrap())
    });
    for version in ["1.34", "1.35", "1.36", "1.37"] {
        let report = repo.report(&["--kubernetes-version", version]);
        let summary = &report["summary"];
        assert!(summary["checked"].as_u64().unwrap() > 100);
        assert!(summary["errors"] == 0 && summary["warnings"] == 0, "{report:#}");
    }
}

#[test]
fn rules_follow_the_version() {
    let stateful_set = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: a}\nspec:\n  selector: {matchLabels: {a: b}}\n  \
                        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a}]}}\n";
    let sidecar = "initContainers: [{name: b, image: b, restartPolicy: Always, startupProbe: {grpc: {port: 1}}}]";
    let resized = |policy: &str| {
        let resize = "resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]";
        pod("", &format!("initContainers: [{{name: b, image: b, {resize}, {policy}}}]"))
    };
    let ruled = |policy: &str| pod("", &format!("initContainers: [{{name: b, image: b, {RESTART_RULES}, {policy}}}]"));
    let template = "apiVersion: v1\nkind: PodTemplate\nmetadata: {name: a}\n\
                    template: {spec: {containers: [{name: a, image: a}], volumes: [{name: a, image: {}}]}}\n";
    let cases = [
        (resized(""), ("1.35", ""), ("1.36", "error")),
        (resized("restartPolicy: Never"), ("1.35", ""), ("1.36", "error")),
        (resized("restartPolicy: Always"), ("1.35", ""), ("1.37", "")),
        (ruled("restartPolicy: Always"), ("1.35", "error"), ("1.36", "")),
        (ruled(""), ("1.34", ""), ("1.35", "warning")),
        (template.to_owned(), ("1.36", ""), ("1.37", "error")),
        (service("a", "externalIPs: [192.0.2.1]"), ("1.35", ""), ("1.36", "note")),
        (service("a", "trafficDistribution: PreferClose"), ("1.34", ""), ("1.35", "note")),
        (pod("", "volumes: [{name: a, gitRepo: {repository: a}}]"), ("1.32", ""), ("1.33", "note")),
        (pod("", sidecar), ("1.28", "error"), ("1.29", "")),
        (pod("lifecycle: {preStop: {sleep: {seconds: 5}}}", ""), ("1.29", "error"), ("1.30", "")),
        (pod("env: [{name: 1st}]", ""), ("1.31", "error"), ("1.32", "")),
        (pod("", "dnsConfig: {searches: [_a.example.com]}"), ("1.32", "error"), ("1.33", "")),
        (
            pod("resizePolicy: [{resourceName: gpu, restartPolicy: NotRequired}]", ""),
            ("1.32", "warning"),
            ("1.33", "error"),
        ),
        (stateful_set.to_owned(), ("1.33", "warning"), ("1.34", "error")),
        (pod("restartPolicy: Never", ""), ("1.33", "error"), ("1.35", "")),
        (pod("", "hostnameOverride: A"), ("1.34", "warning"), ("1.35", "error")),
        (pod("", "securityContext: {seLinuxChangePolicy: MountOption}"), ("1.36", "error"), ("1.37", "")),
    ];
    for (manifest, before, after) in cases {
        for (version, expected) in [before, after] {
            assert_eq!(verdict(&manifest, version), expected, "{version}: {manifest}");
        }
    }
}

#[test]
fn an_error_that_rests_on_a_feature_gate_names_it() {
    let init = |fields: &str| pod("", &format!("initContainers: [{{name: b, image: b, {fields}}}]"));
    let restart_all = RESTART_RULES.replace("Restart,", "RestartAllContainers,");
    let recreated = "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {name: a}\n\
                     spec: {selector: {matchLabels: {a: b}}, updateStrategy: {type: Recreate}, \
                     template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}\n";
    let cases = [
        (pod("", "dnsConfig: {searches: [a, b, c, d, e, f, g]}"), "1.25", "ExpandedDNSConfig"),
        (init("restartPolicy: Always, startupProbe: {grpc: {port: 1}}"), "1.28", "SidecarContainers"),
        (pod("env: [{name: A, valueFrom: {fieldRef: {fieldPath: status.hostIPs}}}]", ""), "1.29", "PodHostIPs"),
        (pod("lifecycle: {preStop: {sleep: {seconds: 5}}}", ""), "1.29", "PodLifecycleSleepAction"),
        (pod("env: [{name: 1st}]", ""), "1.31", "RelaxedEnvironmentVariableValidation"),
        (pod("lifecycle: {preStop: {sleep: {seconds: 0}}}", ""), "1.32", "PodLifecycleSleepActionAllowZero"),
        (pod("", "dnsConfig: {searches: [_a.example.com]}"), "1.32", "RelaxedDNSSearchValidation"),
        (pod("restartPolicy: Never", ""), "1.33", "ContainerRestartRules"),
        (service("a", "trafficDistribution: PreferSameNode"), "1.33", "PreferSameTrafficDistribution"),
        (pod("securityContext: {procMount: Unmasked}", ""), "1.34", "ProcMountType"),
        (pod("", "hostUsers: false, hostPID: true"), "1.34", "UserNamespacesSupport"),
        (service("1st", ""), "1.35", "RelaxedServiceNameValidation"),
        (init(&format!("restartPolicy: Never, {restart_all}")), "1.35", "RestartAllContainersOnContainerExits"),
        (init(&format!("restartPolicy: Always, {RESTART_RULES}")), "1.35", "RestartAllContainersOnContainerExits"),
        (pod("", "hostnameOverride: A"), "1.36", "HostnameOverride"),
        (pod("", "securityContext: {seLinuxChangePolicy: MountOption}"), "1.36", "SELinuxMount"),
        (service("a", "clusterIP: 10.096.0.1"), "1.37", "StrictIPCIDRValidation"),
        (pod("", "resources: {limits: {pods: 1}}"), "1.37", "PodLevelResources"),
        (pod("", "tolerations: [{key: a, operator: Gt, value: '1'}]"), "1.37", "TaintTolerationComparisonOperators"),
        (pod("", "hostUsers: false, hostNetwork: true"), "1.37", "UserNamespacesHostNetworkSupport"),
        (recreated.to_owned(), "1.37", "StatefulSetRecreateStrategy"),
        // No gate would allow these, or it can no longer be turned off.
        (pod("env: [{name: a=b}]", ""), "1.31", ""),
        (service("1.st", ""), "1.35", ""),
        (pod("", "hostnameOverride: A"), "1.37", ""),
    ];
    for (manifest, version, gate) in cases {
        let report = Repo::new().with("a.yaml", &manifest).report(&["--kubernetes-version", version]);
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{manifest}: {report:#}") };
        let named = finding["message"].as_str().unwrap().split("feature gate `").skip(1);
        let named: String = named.filter_map(|rest| rest.split('`').next()).collect();
        assert_eq!((finding["severity"].as_str().unwrap(), &named[..]), ("error", gate), "{finding}");
    }
}

#[test]
fn a_pod_may_leave_its_service_account_to_the_cluster() {
    assert_marks(&[], &pod("", "volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]"));
}

#[test]
fn a_config_map_holds_one_mebibyte_of_decoded_values() {
    let with = |text: usize| {
        let (text, binary) = ("a".repeat(text), "AAAA".repeat(1 << 10));
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata: {{a: {text}}}\nbinaryData: {{b: {binary}}}\n"
        )
    };
    let room = (1 << 20) - (3 << 10);
    assert_eq!(verdict(&with(room), "1.34"), "");
    assert_eq!(verdict(&with(room + 1), "1.34"), "error");
}

#[test]
fn no_output_shows_the_data_of_a_secret() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ntype: kubernetes.io/dockerconfigjson\n\
                  stringData:\n  .dockerconfigjson: hunter2\n  bad/key: hunter2\ndata:\n  plain: hunter2!\n";
    let repo = Repo::new().with("a.yaml", secret);
    assert_eq!(repo.findings(&[]).len(), 3);
    for format in ["pretty", "short", "json", "sarif"] {
        let run = repo.run(&["check", "--format", format]);
        assert!(run.code == 1 && !run.stdout.contains("hunter2"), "{}", run.stdout);
    }
}

#[test]
fn millibytes_are_fixed_only_on_request() {
    let repo = Repo::new().with("a.yaml", pod("resources: {limits: {memory: 512m}}", ""));
    repo.run(&["check", "--fix"]);
    assert!(repo.read("a.yaml").contains("512m}"));
    repo.run(&["check", "--fix", "--unsafe-fixes"]);
    assert!(repo.read("a.yaml").contains("512Mi}"));
}
