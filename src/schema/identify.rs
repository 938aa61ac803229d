//! Tells manifests from other YAML, and finds the objects in a document.

use super::{KindDef, Object, lookup};
use crate::{
    diagnostic::{Finding, Quoted, Rule, nearest},
    source::{FileId, Place},
    yaml::{Kind, Node},
};

pub enum Content<'a> {
    Empty,
    /// One object or the items of a List, and what is wrong with the parts that could not be read as objects.
    Objects {
        objects: Vec<Object<'a>>,
        faults: Vec<Finding>,
    },
    /// Another tool's file that has the header of a manifest, and why it is none.
    Config(&'static str),
    /// No manifest. Beside manifests in one file, it is a [`stray_document`].
    Other,
}

/// Groups whose files a tool reads, and no cluster. Each covers its subdomains.
const TOOL_GROUPS: &[&str] = &[
    "audit.k8s.io",
    "backstage.io",
    "client.authentication.k8s.io",
    "config.k8s.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "deploy.cloud.google.com",
    "eksctl.io",
    "k0s.k0sproject.io",
    "k0sctl.k0sproject.io",
    "k3d.io",
    "kind.sigs.k8s.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kubeadm.k8s.io",
];

pub fn identify<'a>(file: FileId, root: Node<'a>) -> Content<'a> {
    let (mut objects, mut faults) = (Vec::new(), Vec::new());
    match (root.kind(), header(root)) {
        (Kind::Null, _) => return Content::Empty,
        (Kind::List, _) if !root.is_empty() && root.children().all(is_builtin) => faults.push(
            fault(Rule::NotAManifest, file, root, "kubectl does not take a bare list of objects")
                .with_help("separate the objects with `---`, or put them under `items` of a `v1` `List`"),
        ),
        (_, Some((api_version, kind))) => match why_not_for_a_cluster(root, api_version, kind) {
            Some(reason) => return Content::Config(reason),
            None if is_list(root, kind) => add_items(file, root, (api_version, kind), &mut objects, &mut faults),
            None => objects = vec![Object::new(file, root, api_version, kind)],
        },
        _ if has_half_a_header(root) => faults.push(broken_header(file, root)),
        _ => return Content::Other,
    }
    Content::Objects { objects, faults }
}

/// For a document that is no manifest, in a file of manifests.
pub fn stray_document(file: FileId, root: Node<'_>) -> Finding {
    fault(Rule::NotAManifest, file, root, "this document has no `apiVersion` and `kind`, so kubectl refuses the file")
        .with_help("remove it or make it a comment; if it belongs to the object above, remove the `---` between them")
}

/// Whether text that does not parse was meant as a manifest: its outermost keys include `apiVersion` and `kind`.
pub fn looks_like_manifest(text: &str) -> bool {
    let text = text.strip_prefix("--- ").filter(|rest| rest.starts_with('{')).unwrap_or(text);
    let is_filler = |line: &&str| line.is_empty() || line.starts_with(['#', '%']) || line.starts_with("---");
    let first = text.lines().find(|line| !is_filler(&line.trim_start_matches('\u{feff}').trim())).unwrap_or_default();
    if first.trim_start().starts_with('{') && !first.trim_start().starts_with("{{") {
        return ["apiVersion", "kind", "metadata"].iter().all(|key| text.contains(key));
    }
    let indent = &first[..first.len() - first.trim_start().len()];
    let has_key = |key: &str| {
        text.split(['\n', '\r']).any(|line| {
            let line = line.strip_prefix(indent).unwrap_or(line).trim_start_matches(['\u{feff}', '"', '\'']);
            line.strip_prefix(key).is_some_and(|rest| rest.trim_start_matches(['"', '\'', ' ']).starts_with(':'))
        })
    };
    ["apiVersion", "kind", "metadata"].into_iter().filter(|key| has_key(key)).count() >= 2
}

fn header<'a>(node: Node<'a>) -> Option<(&'a str, &'a str)> {
    let (api_version, kind) = (node.get_str("apiVersion")?, node.get_str("kind")?);
    (!api_version.is_empty() && !kind.is_empty()).then(|| (api_version.strip_prefix('/').unwrap_or(api_version), kind))
}

fn is_builtin(node: Node<'_>) -> bool {
    let has_body = || node.get("metadata").is_some();
    header(node).is_some_and(|(api_version, kind)| KindDef::find(api_version, kind).is_some() && has_body())
}

fn is_list(node: Node<'_>, kind: &str) -> bool {
    kind.strip_suffix("List").is_some_and(|item_kind| {
        item_kind.is_empty() || node.get("items").is_some() || !KindDef::named(item_kind).is_empty()
    })
}

fn why_not_for_a_cluster(root: Node<'_>, api_version: &str, kind: &str) -> Option<&'static str> {
    if KindDef::find(api_version, kind).is_some() || is_list(root, kind) && root.get("items").is_some() {
        return None;
    }
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    let is_under =
        |domain: &&str| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    match (api_version, kind) {
        ("v1", "Config") => Some("a kubeconfig"),
        _ if group == "kustomize.config.k8s.io" => Some("a kustomization"),
        _ if TOOL_GROUPS.iter().any(is_under) => Some("the configuration of another tool"),
        _ if lookup::resembles_builtin_kind(kind) => None,
        _ if root.get("metadata").is_some() && lookup::is_builtin_api(api_version) => None,
        _ if lookup::is_builtin_api(api_version)
            && nearest(kind, KindDef::all().iter().map(|it| it.kind)).is_some() =>
        {
            None
        }
        // Every resource has metadata, and every group that is not built in has a dot.
        _ if root.get("metadata").is_none() || !(group.contains('.') || lookup::is_builtin_api(api_version)) => {
            Some("the configuration of another tool")
        }
        _ => None,
    }
}

fn add_items<'a>(
    file: FileId,
    list: Node<'a>,
    (api_version, list_kind): (&'a str, &'a str),
    objects: &mut Vec<Object<'a>>,
    faults: &mut Vec<Finding>,
) {
    let item_kind = list_kind.strip_suffix("List").unwrap_or_default();
    // A plain List takes any key, and people keep anchors there.
    let is_unknown = |key| !item_kind.is_empty() && !["apiVersion", "kind", "metadata", "items"].contains(&key);
    for entry in list.children().filter(|entry| is_unknown(entry.key())) {
        let place = Place { file, span: entry.key_span().unwrap_or_default() };
        let message = format!("a List has no field {}", Quoted(entry.key()));
        faults.push(Finding::new(Rule::UnknownField, place, message).with_help("its objects go under `items`"));
    }
    let Some(items) = list.get("items").filter(|items| !items.is_null()) else { return };
    if items.kind() != Kind::List {
        return faults.push(fault(Rule::WrongType, file, items, "`items` takes a list of objects"));
    }
    for item in items.children() {
        let is_bare = item.kind() == Kind::Map && item.get("kind").is_none() && item.get("apiVersion").is_none();
        match header(item).or((is_bare && !item_kind.is_empty()).then_some((api_version, item_kind))) {
            Some((_, kind)) if is_list(item, kind) => {
                let message = "kubectl does not take a List inside a List";
                faults
                    .push(fault(Rule::NotAManifest, file, item, message).with_help("move its items to the outer one"));
            }
            Some((api_version, kind)) => objects.push(Object::list_item(file, item, api_version, kind)),
            None if item.kind() == Kind::Map => faults.push(broken_header(file, item)),
            None => faults.push(fault(Rule::WrongType, file, item, "an item of a List must be an object")),
        }
    }
}

/// A built-in kind or a plausible API version, beside the body of an object.
fn has_half_a_header(root: Node<'_>) -> bool {
    let value = |name: &str| root.children().find(|entry| nearest(entry.key(), [name]).is_some());
    let (api_version, kind) = (value("apiVersion"), value("kind"));
    let has_metadata = root.get("metadata").is_some_and(|metadata| metadata.kind() == Kind::Map);
    let is_builtin_kind = kind.is_some_and(|kind| !KindDef::named(kind.text()).is_empty());
    let is_api = api_version.is_some_and(|api| lookup::is_builtin_api(api.text()) || api.text().contains(".io/v"));
    let is_list = kind.is_some_and(|kind| kind.text() == "List") && root.get("items").is_some();
    is_list
        || is_builtin_kind && (has_metadata || api_version.is_some())
        || has_metadata && (is_api || api_version.and(kind).is_some())
}

fn broken_header(file: FileId, root: Node<'_>) -> Finding {
    let name = if root.get_str("kind").is_none_or(str::is_empty) { "kind" } else { "apiVersion" };
    let misspelt = root.children().find(|entry| nearest(entry.key(), [name]).is_some());
    let finding = match (root.get(name), misspelt.and_then(Node::key_span)) {
        (Some(value), _) => {
            fault(Rule::RequiredField, file, value, &format!("`{name}` must be a string, and not empty"))
        }
        (None, Some(span)) => {
            Finding::new(Rule::UnknownField, Place { file, span }, format!("this object has no `{name}`"))
                .with_help(format!("did you mean `{name}`?"))
        }
        (None, None) => fault(Rule::RequiredField, file, root, &format!("`{name}` is required")),
    };
    let newest = root.get_str("kind").and_then(|kind| lookup::preferred(kind, Default::default()));
    let help = newest.map(|kind| format!("write `apiVersion: {}`", kind.api_version));
    Finding { field: Some(name.to_owned()), help: finding.help.clone().or(help), ..finding }
}

fn fault(rule: Rule, file: FileId, node: Node<'_>, message: &str) -> Finding {
    Finding::new(rule, Place { file, span: node.highlight() }, message)
}
