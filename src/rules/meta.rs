//! The metadata of every object.

use super::checks;
use crate::{
    diagnostic::{Quoted, Rule},
    model::meta::Meta,
    schema::{Absence, Context, Field, KindDef, Object, behaviour},
    syntax::name::Form,
    yaml::Node,
};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const MAX_REQUEST_BYTES: usize = 3 << 20;
const STANDARD_FINALIZERS: &[&str] = &["kubernetes", "orphan", "foregroundDeletion"];

#[derive(Clone, Copy)]
pub enum Origin {
    Builtin(&'static KindDef),
    Custom { is_namespaced: bool },
}

pub fn check(object: &Object<'_>, origin: Origin, cx: &mut Context<'_>) {
    let meta = Meta::of(object.field());
    let (kind, is_namespaced) = match origin {
        Origin::Builtin(kind) => (Some(kind.kind), kind.is_namespaced()),
        Origin::Custom { is_namespaced } => (None, is_namespaced),
    };
    request_size(object, cx);
    if is_namespaced && kind != Some("Binding") {
        checks::name_or_empty(meta.namespace(), Form::DnsLabel, cx);
    }
    match kind {
        // These are requests that the server answers and does not store.
        Some(kind) if kind.ends_with("Review") || matches!(kind, "TokenRequest" | "Eviction" | "Scale") => return,
        Some("Binding") => {
            if !lacks_the_name_of_its_target(meta, cx) {
                checks::required_name(meta.name(), Form::PathSegment, cx);
            }
            return;
        }
        _ => {}
    }
    names(meta, name_form(kind, object.group(), cx), cx);
    // The server overwrites this label with the Namespace's name.
    let is_replaced =
        |label: &Field<'_>| kind == Some("Namespace") && label.key() == Some("kubernetes.io/metadata.name");
    meta.labels().items().filter(|label| !is_replaced(label)).for_each(|label| checks::label(label, cx));
    annotations(meta.0.get("annotations"), cx);
    owners(meta.0.get("ownerReferences"), cx);
    finalizers(meta.0.get("finalizers"), kind.is_some_and(needs_finalizer_prefix), cx);
    managed_fields(meta.0.get("managedFields"), cx);
    if matches!(origin, Origin::Builtin(kind) if keeps_generation(kind)) {
        checks::at_least(meta.0.get("generation"), 0, cx);
    }
}

pub fn service_name_form(cx: &Context<'_>) -> Form {
    if behaviour::SERVICE_NAME_STARTS_WITH_DIGIT.holds_in(cx.version) { Form::DnsLabel } else { Form::LetterLabel }
}

fn name_form(kind: Option<&str>, group: &str, cx: &Context<'_>) -> Form {
    match kind {
        Some("Service") => service_name_form(cx),
        Some("Namespace") => Form::DnsLabel,
        Some("StatefulSet") if behaviour::STATEFUL_SET_NAME_IS_LABEL.holds_in(cx.version) => Form::DnsLabel,
        Some(
            "Role"
            | "RoleBinding"
            | "ClusterRole"
            | "ClusterRoleBinding"
            | "PodDisruptionBudget"
            | "APIService"
            | "Event"
            | "CertificateSigningRequest"
            | "ClusterTrustBundle"
            | "IPAddress"
            | "LeaseCandidate"
            | "StorageVersion",
        ) => Form::PathSegment,
        // OpenShift serves these itself, with names such as `image:tag`.
        None if group.ends_with(".openshift.io") => Form::PathSegment,
        _ => Form::Subdomain,
    }
}

fn needs_finalizer_prefix(kind: &str) -> bool {
    !matches!(
        kind,
        "PodDisruptionBudget" | "CustomResourceDefinition" | "APIService" | "Event" | "Lease" | "RuntimeClass"
    ) && !kind.starts_with("Validating")
        && !kind.starts_with("Mutating")
}

/// The other kinds reset `generation` before they check it.
fn keeps_generation(kind: &KindDef) -> bool {
    match kind.api_version.split(['.', '/']).next().unwrap_or_default() {
        "v1" => !matches!(kind.kind, "Pod" | "PodTemplate" | "ReplicationController"),
        "rbac" | "storage" | "autoscaling" | "coordination" | "node" | "apiregistration" => true,
        _ => matches!(
            kind.kind,
            "ServiceCIDR" | "IPAddress" | "ControllerRevision" | "ResourceClaim" | "ResourceClaimTemplate"
        ),
    }
}

fn names(meta: Meta<'_>, form: Form, cx: &mut Context<'_>) {
    let (name, prefix, object) = (meta.name(), meta.0.get("generateName"), meta.0.object());
    let is_named_by_server = (object.api_version, object.kind) == ("v1", "LimitRange");
    checks::name_or_empty(name, form, cx);
    if let Some(text) = prefix.text() {
        // The server checks the prefix with a final dash and the character before it masked, then the name it makes.
        let masked = match text.strip_suffix('-').filter(|stem| !stem.is_empty() && form != Form::PathSegment) {
            Some(stem) => format!("{}a", stem.get(..stem.len() - 1).unwrap_or(stem)),
            None if form == Form::PathSegment => format!("{text}a"),
            None => text.to_owned(),
        };
        let made = if name.is_unset() { form.check(&format!("{text:.58}abcde")) } else { Ok(()) };
        if let Err(flaw) = form.check(&masked).and(made) {
            cx.report(Rule::InvalidName, prefix, format!("{} cannot start a name: it {flaw}", Quoted(text)))
                .help(form.help());
        }
    } else if object.needs_name && name.is_unset() && prefix.is_unset() && !is_named_by_server {
        checks::missing(Rule::RequiredField, name, cx).help("give the object a `metadata.name`");
    } else {
        lacks_the_name_of_its_target(meta, cx);
    }
}

/// Reports a patch that has no name, which to the other checks is merely something that it leaves out.
fn lacks_the_name_of_its_target(meta: Meta<'_>, cx: &mut Context<'_>) -> bool {
    let (name, object) = (meta.name(), meta.0.object());
    let is_left_out = name.written().is_none_or(|node| node.text().is_empty());
    let lacks_it = object.needs_name && object.absence == Absence::Patch && is_left_out;
    if lacks_it {
        cx.report_key(Rule::RequiredField, name, "a patch needs `metadata.name`, to say which object it changes");
    }
    lacks_it
}

/// Also for the annotations of a template.
pub fn annotations(map: Field<'_>, cx: &mut Context<'_>) {
    let mut bytes = 0;
    for (key, entry) in map.entries() {
        bytes += key.len() + entry.str().map_or(0, str::len);
        if let Err(flaw) = Form::Qualified.check(key).or_else(|_| Form::Qualified.check(&key.to_lowercase())) {
            cx.report_key(Rule::InvalidAnnotation, entry, format!("the annotation key {} {flaw}", Quoted(key)))
                .help(Form::Qualified.help());
        }
    }
    super::annotations::check(map, cx);
    if bytes > MAX_ANNOTATION_BYTES {
        cx.report(
            Rule::TooLarge,
            map,
            format!("the annotations have {bytes} bytes where at most {MAX_ANNOTATION_BYTES} fit"),
        );
    }
}

fn owners(list: Field<'_>, cx: &mut Context<'_>) {
    let mut controller: Option<Field<'_>> = None;
    for owner in list.items() {
        for name in ["kind", "name", "uid"] {
            checks::required(owner.get(name), cx);
        }
        let api_version = owner.get("apiVersion");
        match checks::required_text(api_version, cx) {
            Some(text) if text.ends_with('/') || text.matches('/').count() > 1 => {
                cx.report(Rule::InvalidValue, api_version, format!("{} is not an API version", Quoted(text)))
                    .help("write `group/version`, or `v1`");
            }
            Some("v1") if owner.get("kind").str() == Some("Event") => {
                cx.report(Rule::InvalidValue, owner.get("kind"), "an Event cannot own an object");
            }
            _ => {}
        }
        if owner.get("controller").bool() == Some(true) {
            let first = *controller.get_or_insert(owner);
            // The server drops an exact repeat.
            let differs = first.node().zip(owner.node()).is_some_and(|(a, b)| !a.same_value(b));
            if differs && first.is_known() && owner.is_known() {
                cx.report(Rule::ConflictingFields, owner.get("controller"), "only one owner can be the controller")
                    .label(first.get("controller"), "the first controller");
            }
        }
    }
}

fn finalizers(list: Field<'_>, needs_prefix: bool, cx: &mut Context<'_>) {
    list.items().for_each(|item| finalizer(item, needs_prefix, cx));
    let named = |name| list.items().find(|item| item.str() == Some(name));
    if let Some((orphan, foreground)) = named("orphan").zip(named("foregroundDeletion")) {
        cx.report(Rule::ConflictingFields, foreground, "`foregroundDeletion` cannot be used together with `orphan`")
            .label(orphan, "this keeps the dependents");
    }
}

pub fn finalizer(item: Field<'_>, needs_prefix: bool, cx: &mut Context<'_>) {
    let Some(text) = item.str().filter(|_| checks::name(item, Form::Qualified, cx)) else { return };
    if needs_prefix && !text.contains('/') && !STANDARD_FINALIZERS.contains(&text) {
        cx.report(Rule::InvalidName, item, format!("the finalizer {} needs a domain", Quoted(text)))
            .help(format!("write it like `example.com/{text}`"));
    }
}

fn managed_fields(list: Field<'_>, cx: &mut Context<'_>) {
    // If the server cannot decode one entry, it discards them all.
    let is_decodable = |entry: Field<'_>| {
        matches!(entry.get("operation").str(), Some("Apply" | "Update"))
            && entry.get("apiVersion").is_set()
            && entry.get("fieldsType").str() == Some("FieldsV1")
    };
    if list.items().all(is_decodable) {
        let object = list.object();
        let is_kept = |entry: &Field<'_>| {
            let owned = entry.get("fieldsV1").node();
            entry.get("apiVersion").str() == Some(object.api_version)
                && owned.is_some_and(|owned| owns_an_unset_field(owned, object.field()))
        };
        for entry in list.items().filter(is_kept) {
            let manager = entry.get("manager");
            checks::max_bytes(manager, 128, cx);
            if manager.str().is_some_and(|name| name.contains(char::is_control)) {
                cx.report(Rule::InvalidName, manager, "the name of a manager cannot hold a control character");
            }
            checks::max_bytes(entry.get("subresource"), 256, cx);
        }
    }
}

/// A create takes over every field that it sets, and the server drops a manager that is left with none.
fn owns_an_unset_field<'a>(owned: Node<'a>, value: Field<'a>) -> bool {
    owned.children().any(|entry| {
        let field = entry.key().strip_prefix("f:").map(|name| value.get(name));
        field.is_some_and(|field| field.is_unset() || owns_an_unset_field(entry, field))
    })
}

fn request_size(object: &Object<'_>, cx: &mut Context<'_>) {
    // Escaping makes text at most six times as long, so a small object cannot reach the limit.
    let root = object.root;
    if root.span().range().len() < MAX_REQUEST_BYTES / 6 && root.ids().len() < 10_000 {
        return;
    }
    let bytes: usize = root.descendants().map(json_bytes).sum();
    if bytes > MAX_REQUEST_BYTES {
        let message = format!("as JSON this object has about {bytes} bytes, and a request holds {MAX_REQUEST_BYTES}");
        cx.report(Rule::TooLarge, object.field(), message).help("split it");
    }
}

/// A lower bound for one node, without those below it.
fn json_bytes(node: Node<'_>) -> usize {
    let key = if node.key().is_empty() { 0 } else { node.key().len() + 3 };
    let escaped = |text: &str| text.len() + 2 + 5 * text.bytes().filter(|byte| b"<>&".contains(byte)).count();
    key + 1 + node.as_str().map_or(1, escaped)
}
