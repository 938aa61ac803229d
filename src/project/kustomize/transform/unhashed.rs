//! Finds the references that keep the name of a generated ConfigMap or Secret without its hash.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    diagnostic::{Finding, Quoted, Rule},
    project::kustomize::{
        objects::Object,
        tree::{Shape, Value},
    },
};

/// `objects` have their final names, and the references that Kustomize knows follow them.
pub fn unhashed_references(objects: &[Object]) -> Vec<Finding> {
    let mut search = Search::default();
    for object in objects.iter().filter(|object| object.history.needs_hash) {
        object.history.ids.iter().for_each(|id| search.hashed.entry(&id.name).or_default().push(object));
    }
    if search.hashed.is_empty() {
        return Vec::new();
    }
    search.present.extend(objects.iter().map(|object| (&*object.id.of.kind, &*object.id.name)));
    for user in objects.iter().filter(|object| object.id.of.kind != "CustomResourceDefinition") {
        let fields = user.root.children().filter(|(key, _)| *key != "metadata");
        fields.for_each(|(key, value)| search.visit(user, key, value));
    }
    search.findings
}

#[derive(Default)]
struct Search<'a> {
    /// By each name that they have had.
    hashed: FxHashMap<&'a str, Vec<&'a Object>>,
    present: FxHashSet<(&'a str, &'a str)>,
    findings: Vec<Finding>,
}

impl Search<'_> {
    /// `key` is the nearest key above `value`.
    fn visit(&mut self, user: &Object, key: &str, value: &Value) {
        for (inner, child) in value.children() {
            if child.shape() != Shape::Scalar {
                self.visit(user, if inner.is_empty() { key } else { inner }, child);
            } else if let Some(namesakes) = self.hashed.get(child.text()) {
                let is_meant = |it: &&&Object| {
                    names_a(&it.id.of.kind, value, key, inner)
                        && !self.present.contains(&(&it.id.of.kind, child.text()))
                };
                let namespace =
                    Some(value.text_of("namespace")).filter(|it| !it.is_empty()).unwrap_or(&user.id.namespace);
                // With two different namespaces, another object of that name may well be meant.
                let is_near = |it: &&&Object| [namespace, ""].contains(&&*it.id.namespace) || namespace.is_empty();
                if let Some(generated) = namesakes.iter().filter(is_meant).find(is_near) {
                    self.findings.push(finding(child, user, generated));
                }
            }
        }
    }
}

/// Whether the field `inner` of `map`, which stands under `key`, holds the name of an object of this kind.
fn names_a(kind: &str, map: &Value, key: &str, inner: &str) -> bool {
    let is_about_it = |key: &str| {
        let key = key.to_ascii_lowercase();
        let stem =
            ["s", "name", "ref", "key"].iter().fold(&*key, |stem, ending| stem.strip_suffix(ending).unwrap_or(stem));
        stem.ends_with(&kind.to_ascii_lowercase())
    };
    match inner {
        "name" if map.get("kind").is_some() => map.text_of("kind") == kind,
        "name" | "" => is_about_it(key),
        _ => is_about_it(inner),
    }
}

fn finding(name: &Value, user: &Object, generated: &Object) -> Finding {
    let kind = &generated.id.of.kind;
    let message =
        format!("the generated {kind} {} gets a hash in its name, but this reference does not", Quoted(name.text()));
    let help = if generated.id.effective_namespace() != user.id.effective_namespace() && !user.id.is_cluster_scoped {
        "Kustomize follows a name only within one namespace: give the generator and this object the same `namespace`"
    } else {
        "list this field under `nameReference` in a file of `configurations`, or set `disableNameSuffixHash`"
    };
    let finding = Finding::new(Rule::UnhashedReference, name.place, message).with_help(help);
    Finding {
        object: Some(user.original.id.to_string()),
        ..finding.with_related(generated.name_place(), "it is generated here")
    }
}
