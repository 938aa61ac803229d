//! Rewrites a beta Ingress for `networking.k8s.io/v1`.

use super::Object;
use crate::{
    diagnostic::Edit,
    yaml::{Kind, Node, edit},
};

pub fn rewrite(object: &Object<'_>) -> Option<Vec<Edit>> {
    let mut edits = vec![edit::set_string(object.root.get("apiVersion")?, "networking.k8s.io/v1")?];
    let spec = object.root.get("spec")?;
    let mut backends = Vec::new();
    if let Some(backend) = spec.get("backend") {
        edits.push(edit::rename_key(backend, "defaultBackend")?);
        backends.push(backend);
    }
    let rules = spec.get("rules").into_iter().flat_map(Node::children);
    let paths = rules.filter_map(|rule| rule.get("http")?.get("paths")).flat_map(Node::children);
    for path in written_once(paths.collect()) {
        // What the beta API filled in.
        let default = "\"ImplementationSpecific\"";
        match path.get("pathType") {
            None => edits.push(edit::add_entry(path, "pathType", default)?),
            Some(path_type) if path_type.is_null() => edits.push(edit::set_json(path_type, default)?),
            Some(_) => {}
        }
        backends.extend(path.get("backend"));
    }
    for backend in written_once(backends) {
        if backend.get("serviceName").is_some() || backend.get("servicePort").is_some() {
            edits.extend(nest_service(backend)?);
        }
    }
    Some(edits)
}

/// An alias shares its anchor's text, which must be edited only once.
fn written_once(mut nodes: Vec<Node<'_>>) -> Vec<Node<'_>> {
    nodes.sort_by_key(|node| (node.span(), node.id()));
    nodes.dedup_by_key(|node| node.span());
    nodes
}

fn nest_service(backend: Node<'_>) -> Option<Vec<Edit>> {
    let (name, port) = (backend.get("serviceName")?, backend.get("servicePort")?);
    let port_key = match port.kind() {
        Kind::Int => "number",
        // A placeholder may stand for either.
        Kind::Str if !port.text().contains(['$', '{']) => "name",
        _ => return None,
    };
    edit::nest(backend, "service", &[(name, &["name"]), (port, &["port", port_key])])
}
