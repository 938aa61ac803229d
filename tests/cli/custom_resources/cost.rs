//! The estimated cost of a CRD's rules. Each limit here is where kube-apiserver 1.34.3 starts to refuse.

use super::crd_with;
use crate::support::Repo;

const ITEM: &str = "type: object, properties: {name: {type: string, maxLength: 63}, count: {type: integer},
  tags: {type: array, maxItems: 8, items: {type: string, maxLength: 20}},
  labels: {type: object, maxProperties: 4, additionalProperties: {type: string, maxLength: 10}},
  port: {x-kubernetes-int-or-string: true, maxLength: 15}, notes: {type: string}}";

fn rules_of(schema: &str, version: &str) -> Vec<String> {
    let findings = Repo::new().with("a.yaml", crd_with(schema)).findings(&["--kubernetes-version", version]);
    findings.iter().map(|finding| finding.rsplit(' ').next().unwrap().to_owned()).collect()
}

fn list_of(limit: &str, rule: &str) -> String {
    format!("{{type: array, {limit} items: {{{ITEM}, x-kubernetes-validations: [{{rule: \"{rule}\"}}]}}}}")
}

#[test]
fn a_rule_is_refused_from_the_same_number_of_items_as_on_the_server() {
    for (rule, cost) in [
        ("self.count > 0", 3),
        ("has(self.name) && self.name.startsWith('kiln-')", 4),
        ("self.name.matches('^[a-z]+$')", 54),
        ("self.tags.all(tag, tag != self.name)", 115),
        ("self.tags.exists_one(tag, tag in self.labels)", 52),
        ("self.tags.map(tag, tag + 'x').size() > 1", 191),
        ("self.tags.join(',').contains('ab')", 132),
        ("self.name.split('.').all(part, size(part) < 9)", 1566),
        ("self.labels.all(key, self.labels[key].lowerAscii() == 'on')", 51),
        ("isIP(self.notes)", 314_575),
    ] {
        let most = 10_000_000 / cost;
        assert_eq!(rules_of(&list_of(&format!("maxItems: {most},"), rule), "1.34"), [""; 0], "{rule}");
        assert_eq!(
            rules_of(&list_of(&format!("maxItems: {},", most + 1), rule), "1.34"),
            ["expression-cost"],
            "{rule}"
        );
    }
}

#[test]
fn a_list_with_no_limit_holds_as_many_items_as_fit_in_a_request() {
    assert_eq!(rules_of(&list_of("", "self.count > 0"), "1.34"), [""; 0]);
    let dear = list_of("", "self.name.matches('^[a-z]+$')");
    assert_eq!(rules_of(&dear, "1.34"), ["expression-cost"]);
    // Required fields make each item larger, so fewer fit.
    assert_eq!(
        rules_of(&dear.replace("items: {type: object,", "items: {type: object, required: [name, count],"), "1.34"),
        [""; 0]
    );
}

#[test]
fn a_limit_that_is_a_placeholder_may_be_low_enough() {
    assert_eq!(rules_of(&list_of("maxItems: '${MOST}',", "isIP(self.notes)"), "1.34"), [""; 0]);
}

#[test]
fn the_length_of_an_int_or_string_counts_from_1_34() {
    let schema = list_of("maxItems: 100,", "self.port.matches('^[a-z]+$')");
    assert_eq!(rules_of(&schema, "1.33"), ["expression-cost"]);
    assert_eq!(rules_of(&schema, "1.34"), [""; 0]);
}

#[test]
fn a_computed_string_in_a_message_has_no_limit() {
    let schema = |message: &str| {
        format!("{{{ITEM}, x-kubernetes-validations: [{{rule: self.count > 0, messageExpression: \"{message}\"}}]}}")
    };
    assert_eq!(rules_of(&schema("'it is ' + string(self.count)"), "1.34"), ["expression-cost"]);
    assert_eq!(rules_of(&schema("'it is %d'.format([self.count])"), "1.34"), [""; 0]);
}

#[test]
fn rules_that_pass_one_by_one_can_be_too_dear_together() {
    let lists = |count: usize| {
        let list = list_of("maxItems: 30,", "isIP(self.notes)");
        let fields: Vec<_> = (0..count).map(|number| format!("list{number}: {list}")).collect();
        format!("{{type: object, properties: {{{}}}}}", fields.join(",\n"))
    };
    assert_eq!(rules_of(&lists(10), "1.34"), [""; 0]);
    assert_eq!(rules_of(&lists(11), "1.34"), ["expression-cost"]);
}
