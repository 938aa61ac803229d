use serde_json::{Value, json};

use crate::support::{Repo, assert_marks};

#[test]
fn the_resources_of_a_yaml_program_are_checked() {
    assert_marks(
        &[],
        "\
name: shop
runtime: yaml
resources:
  bucket:
    type: aws:s3:Bucket
    properties: {anything: 1}
  chart:
    type: kubernetes:helm.sh/v3:Release
    properties: {chart: db}
  policy:
    type: kubernetes:networking.k8s.io/v1:NetworkPolicy
    properties:
      spec:
        podSelector: ${selector}
        ingress:
        - from:
          - ipBlock:
              cidr: 10.0.0.0/16
              except:
              - fn::join: ['/', ['${address}', '24']]
              - 10.1.0.0/24  #! except-outside-cidr
  service:
    type: kubernetes:core/v1:Service
    properties:
      metadata:
        labels: {public: yes}
      spec:
        ports:
        - port: ${port}
          protocl: TCP  #! unknown-field
  binding:
    type: kubernetes:core/v1:BindingPatch
    properties:
      metadata:
        name: pod
        annotations:
          pulumi.com/patchForce: always  #! invalid-annotation
  nameless:
    type: kubernetes:networking.k8s.io/v1:NetworkPolicyPatch
    properties:
      metadata:  #! required-field
        annotations: {pulumi.com/patchForce: 'true'}
      spec: {policyTypes: [Egress]}
  empty:  #! required-field
    type: kubernetes:core/v1:ServicePatch
  existing:
    type: kubernetes:core/v1:Service
    get: {id: default/web}
  misspelt:
    type: kubernetes:core/v1:Servcie  #! unknown-kind
    properties: {spec: {}}
",
    );
}

#[test]
fn a_preview_is_checked_with_findings_named_by_urn() {
    let urn = |name| format!("urn:pulumi:dev::shop::kubernetes:core/v1:Service::{name}");
    let step = |op, name, port: Value| {
        let inputs = json!({"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": port}]}});
        json!({"op": op, "urn": urn(name), "newState": {"urn": urn(name), "type": "kubernetes:core/v1:Service", "inputs": inputs}})
    };
    let stack = json!({"op": "create", "urn": "urn:pulumi:dev::shop::pulumi:pulumi:Stack::dev", "newState": {"type": "pulumi:pulumi:Stack"}});
    let steps = [
        stack,
        step("create", "unknown", "04da6b54-80e4-46f7-96ec-b56ff0331ba9".into()),
        step("update", "secret", "[secret]".into()),
        step("same", "sealed", json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270"})),
        step("create-replacement", "wrong", 70000.into()),
        step("replace", "wrong", 70000.into()),
        step("read", "foreign", 70000.into()),
    ];
    let preview = format!("{:#}", json!({"steps": steps, "changeSummary": {"create": 2}}));
    let piped = Repo::new().run_with_input(&["--format", "json", "-"], preview.as_bytes());
    for report in [serde_json::from_str(&piped.stdout).unwrap(), Repo::new().with("preview.json", &preview).report(&[])]
    {
        let findings: Vec<_> =
            report["findings"].as_array().unwrap().iter().map(|it| (&it["rule"], &it["object"])).collect();
        assert_eq!(findings, [(&json!("port-range"), &json!(urn("wrong")))]);
        assert_eq!(report["summary"]["checked"], 4);
    }
}
