//! Finds the Kubernetes objects in a Pulumi YAML program, and in the output of `pulumi preview --json`.

use rustc_hash::FxHashSet;

use crate::{
    diagnostic::{Finding, Quoted, Rule},
    schema::{Absence, KindDef, Object},
    source::{FileId, Place, Span},
    yaml::{Kind, Node},
};

const PATCH_FORCE: &str = "pulumi.com/patchForce";
/// What a preview holds for a value that is secret, or not known until the update.
const STAND_INS: [&str; 9] = [
    "[secret]",
    "[unknown]",
    "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
    "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
    "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
    "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
    "030794c1-ac77-496b-92df-f27374a8bd58",
    "e48ece36-62e2-4504-bad9-02848725956a",
    "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
];
/// The key that marks a map as a secret, an asset or a reference to a resource.
const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

pub struct Resource<'a> {
    pub object: Object<'a>,
    /// What to call it in findings, where its metadata does not do.
    pub label: Option<String>,
    /// Its `type`, which stands for `apiVersion` and `kind`.
    pub header: Span,
    pub placeholders: usize,
}

/// `None` if the document is neither a program nor a preview. Adds what Pulumi itself would refuse to `findings`.
pub fn resources<'a>(file: FileId, root: Node<'a>, findings: &mut Vec<Finding>) -> Option<Vec<Resource<'a>>> {
    let mut found = Vec::new();
    if let Some(steps) = root.get("steps").filter(|steps| steps.children().any(|step| urn(step).is_some())) {
        // A replacement takes several steps.
        let mut seen = FxHashSet::default();
        for step in steps.children().filter(|step| step.get_str("op").is_some_and(sends_inputs)) {
            let (Some(urn), Some(state)) = (urn(step), step.get("newState")) else { continue };
            if seen.insert(urn) {
                let objects = objects(file, state, state.get("inputs"), findings);
                found.extend(objects.into_iter().map(|object| prepare(state, object, Some(urn.into()), findings)));
            }
        }
        return Some(found);
    }
    let is_kubernetes = |resource: &Node<'_>| resource.get_str("type").is_some_and(|it| it.starts_with("kubernetes:"));
    let components = root.get("components").into_iter().flat_map(Node::children);
    let lists = [root].into_iter().chain(components).filter_map(|owner| owner.get("resources"));
    let mut declared =
        lists.filter(|list| list.kind() == Kind::Map).flat_map(Node::children).filter(is_kubernetes).peekable();
    declared.peek()?;
    for resource in declared.filter(|resource| resource.get("get").is_none()) {
        for object in objects(file, resource, resource.get("properties"), findings) {
            let name = object.root.get("metadata").and_then(|metadata| metadata.get_str("name"));
            let label = name.is_none().then(|| format!("{}/{:.253}", object.kind, resource.key()));
            found.push(prepare(resource, object, label, findings));
        }
    }
    Some(found)
}

/// Whether text that does not parse was meant as a program with Kubernetes resources.
pub fn looks_like_program(text: &str) -> bool {
    text.lines().any(|line| ["resources:", "components:"].contains(&line.trim_end()))
        && text.contains("type: kubernetes:")
}

fn urn(step: Node<'_>) -> Option<&str> {
    step.get_str("urn").filter(|urn| urn.starts_with("urn:pulumi:"))
}

fn sends_inputs(operation: &str) -> bool {
    matches!(
        operation,
        "create" | "update" | "replace" | "create-replacement" | "same" | "import" | "import-replacement"
    )
}

/// One object, or the items of a `…List`. None for charts, config groups and other resources that are no objects.
fn objects<'a>(
    file: FileId,
    resource: Node<'a>,
    body: Option<Node<'a>>,
    findings: &mut Vec<Finding>,
) -> Vec<Object<'a>> {
    let token = resource.get_str("type").and_then(|token| token.strip_prefix("kubernetes:")?.rsplit_once(':'));
    let Some((module, name)) = token else { return Vec::new() };
    let (kind, is_patch) = name.strip_suffix("Patch").map_or((name, false), |kind| (kind, true));
    let body = body.filter(|body| body.kind() == Kind::Map);
    let (api_version, kind) = match module.split_once('/') {
        _ if kind == "CustomResource" => match body.and_then(|it| it.get_str("apiVersion").zip(it.get_str("kind"))) {
            Some(header) if !header.0.contains("${") && !header.1.contains("${") => header,
            _ => return Vec::new(),
        },
        None | Some(("helm.sh" | "yaml" | "kustomize", _)) => return Vec::new(),
        Some(("core", version)) => (version, kind),
        Some(_) => (module, kind),
    };
    let Some(body) = body else {
        if is_patch && resource.get("properties").is_none_or(Node::is_null) {
            let message = format!("a {} needs `metadata.name`, to say which object it changes", Quoted(name));
            findings.push(Finding::new(Rule::RequiredField, Place { file, span: resource.highlight() }, message));
        }
        return Vec::new();
    };
    let object = |root, kind| {
        let mut object = Object::new(file, root, api_version, kind);
        (object.absence, object.needs_name) = if is_patch { (Absence::Patch, true) } else { (Absence::Final, false) };
        object
    };
    match kind.strip_suffix("List").filter(|item| KindDef::find(api_version, item).is_some()) {
        Some(item) => {
            let items =
                body.get("items").filter(|items| items.kind() == Kind::List).into_iter().flat_map(Node::children);
            items.filter(|item| item.kind() == Kind::Map).map(|root| object(root, item)).collect()
        }
        None => vec![object(body, kind)],
    }
}

fn prepare<'a>(
    resource: Node<'a>,
    mut object: Object<'a>,
    label: Option<String>,
    findings: &mut Vec<Finding>,
) -> Resource<'a> {
    let root = object.root;
    let mut placeholders = 0;
    let mut computed = 0..0;
    for node in root.descendants() {
        if computed.contains(&node.id()) {
            continue;
        }
        if is_computed(node) {
            object.make_opaque(node);
            placeholders += 1;
            computed = node.ids();
        } else if node.kind() == Kind::Bool && !["true", "false"].contains(&&*node.text().to_ascii_lowercase()) {
            // Pulumi reads YAML 1.2, where `yes` and `on` are strings.
            object.make_opaque(node);
        }
        if node.key().contains("${") {
            object.make_key_opaque(node);
        }
        let is_renamed = node.key().starts_with("x_kubernetes_");
        if is_renamed || node.key().starts_with("__") && node.parent().is_some_and(|it| it.id() == root.id()) {
            object.hide(node);
            node.parent().filter(|_| is_renamed).into_iter().for_each(|map| object.make_partial(map));
        }
    }
    let force = object.field().get("metadata").get("annotations").entry(PATCH_FORCE);
    if let Some(value) = force.node().and_then(Node::as_str).filter(|value| !["true", "false"].contains(value)) {
        let message = format!("`{PATCH_FORCE}` cannot be {}", Quoted(value));
        let finding =
            Finding::new(Rule::InvalidAnnotation, force.place(), message).with_help("write `\"true\"` or `\"false\"`");
        let name = label.clone().unwrap_or_else(|| object.label());
        findings.push(Finding { object: Some(name), field: Some(force.path()), ..finding });
    }
    Resource { object, label, header: resource.get("type").unwrap_or(resource).highlight(), placeholders }
}

fn is_computed(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::Str => STAND_INS.contains(&node.text()) || super::placeholder::variables(node.text()).next().is_some(),
        Kind::Map => node.children().any(|entry| {
            entry.key() == SIGNATURE || entry.key().get(..4).is_some_and(|start| start.eq_ignore_ascii_case("fn::"))
        }),
        _ => false,
    }
}
