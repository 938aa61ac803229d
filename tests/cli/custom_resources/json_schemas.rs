//! What a JSON schema can say and a CRD cannot.

use crate::support::Repo;

const KILN: &str = "s/pottery.example/kiln_v1.json";

fn with_spec(schema: &str) -> Repo {
    Repo::new().with(KILN, format!(r#"{{"type": "object", "properties": {{"spec": {schema}}}}}"#))
}

/// The spec's first line is line 5.
fn findings(repo: Repo, spec: &str) -> Vec<String> {
    let lines: String = spec.lines().map(|line| format!("  {line}\n")).collect();
    let kiln = format!("apiVersion: pottery.example/v1\nkind: Kiln\nmetadata: {{name: a}}\nspec:\n{lines}");
    repo.with("a.yaml", kiln).findings(&["a.yaml", "--schemas", "s"])
}

#[test]
fn a_condition_chooses_between_then_and_else() {
    let schema = r#"{"if": {"properties": {"fuel": {"const": "Gas"}}, "required": ["fuel"]},
        "then": {"required": ["valve"], "properties": {"volts": false}},
        "else": {"additionalProperties": false, "properties": {"fuel": {}, "volts": {"minimum": 110}}}}"#;
    for (spec, expected) in [
        ("fuel: Gas\nvalve: main", &[][..]),
        ("fuel: Gas", &["a.yaml:4 required-field"]),
        ("fuel: Gas\nvalve: main\nvolts: 230", &["a.yaml:7 invalid-value"]),
        ("fuel: Power\nvolts: 230", &[]),
        ("volts: 12", &["a.yaml:5 out-of-range"]),
        ("fuel: Power\nvalve: main", &["a.yaml:6 unknown-field"]),
        ("fuel: ${FUEL}\nvolts: 12", &[]),
    ] {
        assert_eq!(findings(with_spec(schema), spec), expected, "{spec}");
    }
}

#[test]
fn every_pattern_that_matches_a_key_holds_for_its_value() {
    let schema = r#"{"additionalProperties": false, "properties": {"zone-main": {"minimum": 5}},
        "patternProperties": {"^zone-": {"type": "integer"}, "-main$": {"maximum": 9}}}"#;
    for (spec, expected) in [
        ("zone-a: 1\nzone-main: 7", &[][..]),
        ("zone-a: hot", &["a.yaml:5 wrong-type"]),
        ("zone-main: 1", &["a.yaml:5 out-of-range"]),
        ("zone-main: 10", &["a.yaml:5 out-of-range"]),
        ("shelf: 1", &["a.yaml:5 unknown-field"]),
    ] {
        assert_eq!(findings(with_spec(schema), spec), expected, "{spec}");
    }
}

#[test]
fn a_pattern_that_cannot_be_compiled_refuses_no_key() {
    let schema = r#"{"additionalProperties": false, "patternProperties": {"^(?!x)": {}}}"#;
    assert_eq!(findings(with_spec(schema), "shelf: 1"), ["a.yaml:4 not-checked"]);
}

#[test]
fn a_reference_leads_from_file_to_file() {
    let spec = r##"{"$defs": {"spec": {"properties": {"fuel": {"$ref": "all%20fuels.json"}, "cone": {"$ref": "#/$defs/cones/1"},
        "next": {"$ref": "../pottery.example/kiln_v1.json"}}}, "cones": [{}, {"type": "integer"}]}}"##;
    let repo = with_spec(r#"{"$ref": "../shared/spec.json#/$defs/spec"}"#)
        .with("s/shared/spec.json", spec)
        .with("s/shared/all fuels.json", r#"{"enum": ["Gas"]}"#);
    let expected = ["a.yaml:5 unsupported-value", "a.yaml:6 wrong-type", "a.yaml:7 not-checked"];
    assert_eq!(findings(repo, "fuel: Coal\ncone: high\nnext: {}"), expected);
}

#[test]
fn a_reference_out_of_the_folder_is_not_followed() {
    for address in ["../../outside.json", "missing.json", "https://schemas.example/kiln.json", "#anchor"] {
        let repo = with_spec(&format!(r#"{{"$ref": "{address}"}}"#)).with("outside.json", r#"{"type": "string"}"#);
        assert_eq!(findings(repo, "fuel: Gas"), ["a.yaml:4 not-checked"], "{address}");
    }
}

#[test]
fn a_broken_file_that_is_referred_to_is_reported_at_its_line() {
    let repo = with_spec(r#"{"$ref": "spec.json"}"#).with("s/pottery.example/spec.json", "{\n\"type\": 5}");
    assert_eq!(findings(repo, "fuel: Gas"), ["s/pottery.example/spec.json:2 invalid-schema"]);
}
