//! Custom resources and admission policies.

use super::*;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          fuel: {type: string, default: gas, x-kubernetes-validations: [{rule: self == oldSelf}]}
          site: {type: string, maxLength: 9}
          heat:
            type: integer
            x-kubernetes-validations:
            - {rule: 'self < 900 || oldSelf.hasValue() && self <= oldSelf.value()', optionalOldSelf: true}
          shelves:
            type: array
            maxItems: 9
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [name]
            items:
              type: object
              required: [name]
              properties: {name: {type: string, maxLength: 9}, load: {type: integer}}
              x-kubernetes-validations: [{rule: self.load >= oldSelf.load, message: a load cannot drop}]
";

const KILN: &str = "\
apiVersion: example.com/v1
kind: Kiln
metadata: {name: a}
site: north
heat: 800
shelves:
- {name: top, load: 2}
- {name: low, load: 5}
";

fn kiln(text: &str) -> Repo {
    committed(Repo::new().with("crd.yaml", CRD).with("a.yaml", text))
}

fn severities(repo: &Repo, args: &[&str]) -> Vec<String> {
    let report = repo.report(&[&["--since", "HEAD"], args].concat());
    report["findings"].as_array().unwrap().iter().map(|it| it["severity"].as_str().unwrap().into()).collect()
}

#[test]
#[ignore = "needs git"]
fn rules_get_the_old_value_with_its_default_and_by_the_keys_of_a_list() {
    let changed = |old, new| edited(kiln(KILN), "a.yaml", old, new);
    assert_eq!(found(&changed("site:", "fuel: gas\nsite:"), &[]), NOTHING);
    assert_eq!(found(&changed("site:", "fuel: wood\nsite:"), &[]), ["a.yaml:4 transition-rule"]);
    assert_eq!(found(&changed("- {name: top", "- {name: new, load: 1}\n- {name: top"), &[]), NOTHING);
    let dropped = news(&changed("load: 5", "load: 3"), &[]);
    assert_eq!(
        (&dropped[0]["line"], &dropped[0]["message"]),
        (&8.into(), &"a load cannot drop; at `HEAD`, `load` was `5`".into())
    );
}

#[test]
#[ignore = "needs git"]
fn a_fault_that_an_update_keeps_is_only_a_warning() {
    let tightened =
        || edited(kiln(KILN), "crd.yaml", "site: {type: string, maxLength: 9", "site: {type: string, maxLength: 3");
    assert_eq!(severities(&tightened(), &[]), ["warning"]);
    assert_eq!(severities(&tightened(), &["--kubernetes-version", "1.29"]).last().unwrap(), "error");
    assert_eq!(severities(&edited(tightened(), "a.yaml", "800", "700"), &[]), ["warning"]);
    assert_eq!(severities(&edited(tightened(), "a.yaml", "north", "south"), &[]), ["error"]);
    assert_eq!(severities(&edited(tightened(), "a.yaml", "name: a", "name: b"), &[]), ["error"]);
    let built = committed(tightened().with("kustomization.yaml", "resources: [crd.yaml, a.yaml]\n"));
    assert_eq!(severities(&edited(built, "a.yaml", "800", "700"), &[]), ["warning"]);

    let hot = || kiln(&KILN.replace("800", "1000"));
    assert_eq!(severities(&edited(hot(), "a.yaml", "1000", "950"), &[]), ["warning"]);
    assert_eq!(severities(&edited(hot(), "a.yaml", "1000", "1100"), &[]), ["error"]);
}

fn policy(operations: &str, expression: &str) -> String {
    format!(
        "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {{name: own}}\nspec:\n  \
         matchConstraints:\n    resourceRules: [{{apiGroups: [apps], apiVersions: [v1], operations: [{operations}], resources: [deployments]}}]\n  \
         validations: [{{expression: \"{expression}\"}}]\n"
    )
}

#[test]
#[ignore = "needs git"]
fn a_policy_gets_the_old_object() {
    const FLAGS: [&str; 2] = ["--policies", "policy.yaml"];
    let scaled = |policy: &str, to: &str| {
        let web =
            |replicas: &str| WEB.replace("spec:\n  selector", &format!("spec:\n  replicas: {replicas}\n  selector"));
        committed(Repo::new().with("policy.yaml", policy).with("web.yaml", web("9"))).with("web.yaml", web(to))
    };
    let no_drop = policy("UPDATE", "request.operation == 'UPDATE' && object.spec.replicas >= oldObject.spec.replicas");
    assert_eq!(found(&scaled(&no_drop, "8"), &FLAGS), ["web.yaml:7 policy/own"]);
    assert_eq!(severities(&scaled(&no_drop, "10"), &FLAGS), NOTHING);
    assert_eq!(severities(&scaled(&policy("CREATE, UPDATE", "object.spec.replicas < 5"), "8"), &FLAGS), ["error"]);
    let lenient = policy(
        "CREATE, UPDATE",
        "object.spec.replicas < 5 || oldObject != null && object.spec.replicas <= oldObject.spec.replicas",
    );
    assert_eq!(
        ["8", "9", "10"].map(|to| severities(&scaled(&lenient, to), &FLAGS)),
        [["warning"], ["warning"], ["error"]]
    );
}
