use std::fs;

use bumpalo::Bump;
use serde_json::Value as Json;

use crate::{
    cel::{Data, Value},
    schema::{self, Context, KindDef, Object, values},
    source::FileId,
    version::Version,
    yaml,
};

fn compare(ours: Option<Value<'_>>, theirs: Option<&Json>, path: &str, differences: &mut Vec<String>) {
    match (ours.map(|ours| (ours, ours.data)), theirs) {
        (Some((_, Data::Unknown(_))), Some(_)) => {}
        (Some((ours, Data::Map(entries, _))), Some(Json::Object(theirs))) => {
            let only_ours = entries.iter().filter_map(|(key, _)| key.as_str()).filter(|key| !theirs.contains_key(*key));
            for key in theirs.keys().map(String::as_str).chain(only_ours) {
                compare(ours.get(key), theirs.get(key), &format!("{path}.{key}"), differences);
            }
        }
        (Some((_, Data::List(ours, _))), Some(Json::Array(theirs))) if ours.len() == theirs.len() => {
            ours.iter().zip(theirs).for_each(|(ours, theirs)| compare(Some(*ours), Some(theirs), path, differences));
        }
        _ if ours.map(values::to_json).as_ref() == theirs => {}
        _ => differences.push(format!("{path}: {:?}, not {theirs:?}", ours.map(values::to_json))),
    }
}

/// Each line holds an object, and what kube-apiserver 1.34.3 returned for a dry-run create of it.
#[test]
fn policies_see_what_a_dry_run_returns() {
    let pairs = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/policies/dry-runs.jsonl")).unwrap();
    let mut differences = Vec::new();
    for line in pairs.lines() {
        let [sent, returned]: [Json; 2] = serde_json::from_str(line).unwrap();
        let text = sent.to_string();
        let document = yaml::documents(&text).next().unwrap().unwrap();
        let kind = KindDef::find(sent["apiVersion"].as_str().unwrap(), sent["kind"].as_str().unwrap()).unwrap();
        let mut object = Object::new(FileId(0), document.root(), kind.api_version, kind.kind);
        schema::walk(&mut object, kind.type_id, &mut Context::new(Version(34), &mut Vec::new()));
        let arena = Bump::new();
        compare(Some(super::builtin(&arena, &object, kind, Version(34))), Some(&returned), kind.kind, &mut differences);
    }
    assert!(pairs.lines().count() > 20 && differences.is_empty(), "{}", differences.join("\n"));
}
