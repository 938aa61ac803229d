use super::{NOTHING, SERVICE, assert_contains, bad_service, only_finding, places};
use crate::support::{Repo, assert_marks};

#[test]
fn a_placeholder_is_opaque_and_the_rest_is_checked() {
    for placeholder in
        ["${PORT}", "${PORT:=80}", "'{{ port }}'", "{{ .Port | default \"a: b\" }}", "8{{ n }}", "<path:a#b>"]
    {
        let text = bad_service().replace("80", placeholder);
        let repo = Repo::new().with("a.yaml", text);
        assert_eq!(repo.findings(&[]), ["a.yaml:11 unsupported-value"], "{placeholder}");
        assert_contains(&repo.run(&[]).stdout, "1 placeholder not checked");
    }
}

#[test]
fn placeholders_may_stand_in_keys_flow_lists_and_whole_lines() {
    assert_marks(
        &[],
        "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ${APP}-db
  labels:
    ${LABEL}: a
    escaped: $${NOT_ONE}  #! invalid-label
spec:
  podSelector: {}
  ingress:
  - from:
    - ipBlock: {cidr: ${OFFICE}, except: [${GUEST}, 10.0.0.0/33]}  #! invalid-address
    ${MORE}
",
    );
}

#[test]
fn a_templates_branches_do_not_conflict() {
    assert_marks(
        &[],
        "\
{% if enabled %}
apiVersion: v1
kind: Service
metadata:
  name: {{ name }}
spec:
  sessionAffinity: none  #! unsupported-value
{% if external %}
  type: ExternalName
{% else %}
  type: NodePort
{% endif %}
  ports:
{% for port in ports %}
  - port: {{ port }}
{% endfor %}
{% endif %}
",
    );
}

#[test]
fn a_syntax_error_beside_a_placeholder_is_still_one() {
    let text = SERVICE.replace("name: web", "name: {{ name }}").replace("    port:", "     port:");
    assert_eq!(Repo::new().with("a.yaml", text).findings(&[]), ["a.yaml:10 syntax-error"]);
}

#[test]
fn a_template_that_cannot_be_read_is_named_as_skipped() {
    let text = SERVICE.replace("  - name: http", "  {{ if .a }}- {{ end }}name: {{ .b }}: c");
    let run =
        Repo::new().with("a.yaml", text).with("b.yaml", SERVICE.replace("kind: Service", "kind: ${KIND}")).run(&["-v"]);
    assert_contains(&run.stdout, "Not checked: a.yaml: a template that is not YAML until it is rendered");
    assert_contains(&run.stdout, "Not checked: b.yaml: ");
    assert_eq!(run.code, 0);
}

#[test]
fn sops_values_and_its_key_are_opaque() {
    assert_marks(
        &[],
        "\
apiVersion: v1
kind: Secret
metadata:
  name: Keys  #! invalid-name
data:
  key: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
sops:
  mac: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
  version: 3.9.0
",
    );
}

#[test]
fn a_script_in_a_config_map_holds_no_placeholders() {
    let script = format!("    echo ${{HOME}} {}\n", "x".repeat(1 << 20));
    let text = format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  run.sh: |\n{script}");
    assert_eq!(only_finding(&Repo::new().with("a.yaml", text), &[])["rule"], "too-large");
}

#[test]
fn variables_fill_placeholders_in_and_findings_keep_their_columns() {
    let text = SERVICE.replace("name: web", "name: ${NAME}").replace("80", "${PORT:=80}");
    let repo = Repo::new()
        .with("a.yaml", &text)
        .with(".kubevet.yaml", "variables:\n  NAME: a-much-longer-name\n  PORT: 70000\n");
    let finding = only_finding(&repo, &[]);
    assert_eq!(places(&finding), ["a.yaml:10", ".kubevet.yaml:3"]);
    assert_eq!((&finding["column"], &finding["end_column"]), (&11.into(), &22.into()));

    let repo = repo
        .with(".kubevet.yaml", "variables: {NAME: a-much-longer-name, PORT: 80}")
        .with("a.yaml", text.replace("TCP", "tcp"));
    assert_eq!((repo.run(&["--fix"]).code, repo.read("a.yaml")), (0, text));
}

#[test]
fn other_tools_files_are_no_manifests() {
    let repo = Repo::new()
        .with("kubeconfig.yaml", "apiVersion: v1\nkind: Config\nclusters: []\n")
        .with("kubelet.yaml", "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n")
        .with("skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: a}\n")
        .with("values.yaml", "kind: DaemonSet\nmetadata: {labels: {}}\n");
    assert_eq!(repo.findings(&[]), NOTHING);
    assert_contains(&repo.run(&[]).stdout, "No manifest found (4 other files skipped)");
}

#[test]
fn a_server_side_apply_patch_needs_a_name_and_whole_atomic_lists() {
    let patch = "\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: db}
spec:
  egress:
  - to:
    - ipBlock: {except: []}  #! required-field
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: -1  #! out-of-range
  template: {spec: {containers: [{name: web}]}}
---
apiVersion: v1
kind: Service
metadata: {labels: {a: b}}  #! required-field
";
    assert_marks(&["--patch"], patch);
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
    let repo = Repo::new()
        .with(".kubevet.yaml", "patches: ['apply/**']")
        .with("apply/a.yaml", partial)
        .with("b.yaml", partial);
    assert_eq!([repo.run(&["apply"]).code, repo.run(&["b.yaml"]).code], [0, 1]);
}
