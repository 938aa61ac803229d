//! No finding may rest on a value that is unknown.

use std::{fs, path::Path};

use crate::{
    diagnostic::{Finding, Severity},
    rules::{self, meta::Origin},
    schema::{self, Absence, Context, KindDef, Object},
    source::FileId,
    version::Version,
    yaml::{self, Node},
};

/// The version for which the bases are written.
const VERSION: Version = Version(34);

fn for_each_base(mut visit: impl FnMut(Node<'_>)) {
    let files = walkdir::WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/bases"));
    let mut count = 0;
    for file in files.into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
        let text = fs::read_to_string(file.path()).unwrap();
        for document in yaml::documents(&text) {
            visit(document.ok().unwrap().root());
            count += 1;
        }
    }
    assert!(count > 100);
}

#[track_caller]
fn assert_silent<'a>(root: Node<'a>, what: &str, prepare: impl FnOnce(&mut Object<'a>)) {
    let (api_version, kind) = (root.get_str("apiVersion").unwrap(), root.get_str("kind").unwrap());
    let Some(definition) = KindDef::find(api_version, kind) else { return };
    let mut object = Object::new(FileId(0), root, api_version, kind);
    prepare(&mut object);
    let mut findings: Vec<Finding> = Vec::new();
    let cx = &mut Context::new(VERSION, &mut findings);
    let values = schema::walk(&mut object, definition.type_id, cx);
    rules::meta::check(&object, Origin::Builtin(definition), cx);
    rules::check(&object, &values, cx);
    findings.retain(|finding| finding.severity != Severity::Note);
    assert!(findings.is_empty(), "{} with {what}: {findings:#?}", object.label());
}

#[test]
fn a_placeholder_for_any_one_value_gives_no_finding() {
    for_each_base(|root| {
        for node in root.descendants().filter(|node| node.id() != root.id()) {
            assert_silent(root, &node.path_from(root), |object| object.make_opaque(node));
        }
    });
}

#[test]
fn a_placeholder_for_any_one_key_gives_no_finding() {
    for_each_base(|root| {
        for node in root.descendants().filter(|node| node.id() != root.id() && node.index().is_none()) {
            assert_silent(root, &node.path_from(root), |object| object.make_key_opaque(node));
        }
    });
}

#[test]
fn a_named_base_is_also_a_valid_patch() {
    for_each_base(|root| {
        if root.get("metadata").and_then(|metadata| metadata.get("name")).is_some() {
            assert_silent(root, "fields left to other managers", |object| object.absence = Absence::Patch);
            assert_silent(root, "anything left to a tool", |object| object.absence = Absence::Unknown);
        }
    });
}
