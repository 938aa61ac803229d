//! The request that a manifest stands for, and the values that a policy's expressions get from it.

use std::sync::Arc;

use bumpalo::Bump;

use super::stored;
use crate::{
    cel::{
        Data, Unseen, Value,
        types::{TIMESTAMP, Type},
    },
    index::Labels,
    schema::{KindDef, Object, custom::Definition, values},
    version::Version,
};

pub const INPUTS: [&str; 6] = ["object", "oldObject", "params", "request", "namespaceObject", "authorizer"];
pub const OLD_OBJECT: usize = 1;
pub const PARAMS: usize = 2;
pub const NAMESPACE_OBJECT: usize = 4;
pub const INPUT_TYPES: [Type<'static>; 6] = [Type::Dyn, Type::Dyn, Type::Dyn, REQUEST, NAMESPACE, Type::Dyn];

const TEXT: Type<'static> = Type::String;
const TEXTS: Type<'static> = Type::List(&TEXT);
const KIND: Type<'static> = Type::Object(&[("group", TEXT), ("version", TEXT), ("kind", TEXT)]);
const RESOURCE: Type<'static> = Type::Object(&[("group", TEXT), ("version", TEXT), ("resource", TEXT)]);
const REQUEST: Type<'static> = Type::Object(&[
    ("kind", KIND),
    ("requestKind", KIND),
    ("resource", RESOURCE),
    ("requestResource", RESOURCE),
    ("subResource", TEXT),
    ("requestSubResource", TEXT),
    ("name", TEXT),
    ("namespace", TEXT),
    ("operation", TEXT),
    (
        "userInfo",
        Type::Object(&[("username", TEXT), ("uid", TEXT), ("groups", TEXTS), ("extra", Type::Map(&TEXT, &TEXTS))]),
    ),
    ("dryRun", Type::Bool),
    ("options", Type::Dyn),
]);
const NAMESPACE_METADATA: Type<'static> = Type::Object(&[
    ("name", TEXT),
    ("generateName", TEXT),
    ("namespace", TEXT),
    ("labels", Type::Map(&TEXT, &TEXT)),
    ("annotations", Type::Map(&TEXT, &TEXT)),
    ("UID", TEXT),
    ("creationTimestamp", TIMESTAMP),
    ("deletionGracePeriodSeconds", Type::Int),
    ("deletionTimestamp", TIMESTAMP),
    ("generation", Type::Int),
    ("resourceVersion", TEXT),
    ("finalizers", TEXTS),
]);
const NAMESPACE: Type<'static> = Type::Object(&[
    ("metadata", NAMESPACE_METADATA),
    ("spec", Type::Object(&[("finalizers", TEXTS)])),
    ("status", Type::Object(&[("phase", TEXT), ("conditions", Type::List(&Type::Dyn))])),
]);

/// Where an object's shape is declared.
#[derive(Clone, Copy)]
pub enum Declared<'a> {
    Builtin(&'static KindDef),
    /// The definition of its version, and those of all versions of its kind.
    Custom(&'a Definition, &'a [Arc<Definition>]),
    Nowhere,
}

/// The object that is being created or updated.
pub struct Subject<'a> {
    pub object: &'a Object<'a>,
    /// What it takes the place of.
    pub old: Option<&'a Subject<'a>>,
    declared: Declared<'a>,
    release: Version,
    pub group: &'a str,
    pub version: &'a str,
    pub resource: String,
    pub is_namespaced: bool,
}

impl<'a> Subject<'a> {
    pub fn new(object: &'a Object<'a>, declared: Declared<'a>, release: Version) -> Self {
        let (resource, is_namespaced) = match declared {
            Declared::Builtin(kind) => (Some(kind.resource()), kind.is_namespaced()),
            Declared::Custom(own, _) => (own.plural.as_deref().map(String::from), own.is_namespaced != Some(false)),
            Declared::Nowhere => (None, true),
        };
        let resource = resource.unwrap_or_else(|| guess_plural(object.kind));
        let (group, version) = object.api_version.split_once('/').unwrap_or(("", object.api_version));
        Self { object, old: None, declared, release, group, version, resource, is_namespaced }
    }

    pub fn replacing(self, old: &'a Subject<'a>) -> Self {
        Self { old: Some(old), ..self }
    }

    /// The stored object on either side of an update, which has what the cluster has given the object since it was created.
    pub fn living(&self, arena: &'a Bump) -> Value<'a> {
        let (stored, assigned) = (self.stored(arena), Some(Data::Unknown(Unseen::Assigned).into()));
        let with = |metadata, key| values::with(arena, metadata, key, assigned);
        let metadata = stored.get("metadata").map(|it| ["generation", "resourceVersion"].into_iter().fold(it, with));
        let has_status = stored.get("spec").is_some() || stored.get("status").is_some();
        values::with(
            arena,
            values::with(arena, stored, "metadata", metadata),
            "status",
            assigned.filter(|_| has_status),
        )
    }

    /// Empty if it is generated, and `None` if it is a placeholder.
    pub fn name(&self) -> Option<&'a str> {
        self.object.field().get("metadata").get("name").str_or("")
    }

    /// `None` if it is a placeholder.
    pub fn namespace(&self) -> Option<&'a str> {
        self.object.field().get("metadata").get("namespace").str_or("default")
    }

    pub fn is_a(&self, kind: &str) -> bool {
        self.group.is_empty() && self.object.kind == kind
    }

    /// The versions in which a server with its default settings serves the kind.
    pub fn versions(&self) -> impl Iterator<Item = &'a str> {
        let (builtin, custom) = match self.declared {
            Declared::Builtin(kind) => (KindDef::named(kind.kind), &[][..]),
            Declared::Custom(_, all) => (&[][..], all),
            Declared::Nowhere => Default::default(),
        };
        let (group, release) = (self.group, self.release);
        let builtin = builtin.iter().filter(move |kind| kind.versions.has(release));
        let stable = builtin
            .filter_map(move |kind| kind.api_version.strip_prefix(group)?.strip_prefix('/').filter(|v| v.len() == 2));
        stable.map(|version| -> &'a str { version }).chain(custom.iter().map(|definition| &*definition.version))
    }

    /// The object as the server holds it when policies run.
    pub fn stored(&self, arena: &'a Bump) -> Value<'a> {
        let decoded = match self.declared {
            Declared::Builtin(kind) => return stored::builtin(arena, self.object, kind, self.release),
            Declared::Custom(definition, _) => definition.decoded(arena, self.object),
            Declared::Nowhere => values::read(arena, self.object.field()),
        };
        stored::custom(arena, self.object, decoded, self.is_namespaced, self.release)
    }

    /// The stored object in another version. Only a CRD with no webhook converts by changing nothing.
    pub fn converted(&self, arena: &'a Bump, stored: Value<'a>, version: &str) -> Value<'a> {
        if version == self.version {
            return stored;
        }
        let api_version = Data::String(arena.alloc_str(&format!("{}/{version}", self.group)));
        let renamed = values::with(arena, stored, "apiVersion", Some(api_version.into()));
        let unknown = Value::from(Data::Unknown(Unseen::Conversion));
        let only = |map: Value<'a>, names: &[&str]| {
            let kept = map.entries().iter().filter(|(key, _)| key.as_str().is_some_and(|key| names.contains(&key)));
            values::map(arena, kept.copied().chain([(unknown, unknown)])).at(map.origin)
        };
        match (self.declared, stored.get("spec")) {
            (Declared::Custom(definition, _), _) if !definition.has_conversion_webhook => renamed,
            (Declared::Builtin(_), Some(spec)) => values::with(
                arena,
                renamed,
                "spec",
                Some(only(spec, &["scaleTargetRef", "minReplicas", "maxReplicas"])),
            ),
            _ => only(renamed, &["apiVersion", "kind", "metadata"]),
        }
    }

    /// The value of `request`, for a policy that matched in `version`.
    pub fn request(&'a self, arena: &'a Bump, version: &'a str) -> Value<'a> {
        let map = |entries: &[(&'a str, Option<Data<'a>>)]| {
            Some(values::map(arena, entries.iter().filter_map(|(key, data)| Some(values::entry(key, (*data)?.into())))))
        };
        let text = |text: &'a str| Some(Data::String(text));
        let of =
            |version, (key, name)| map(&[("group", text(self.group)), ("version", text(version)), (key, text(name))]);
        let (kind, resource) = (("kind", self.object.kind), ("resource", &*self.resource));
        let written = |name: Option<&'a str>| {
            name.map_or(Some(values::OPAQUE.data), |name| text(name).filter(|_| !name.is_empty()))
        };
        let namespace = match self.is_namespaced {
            true => written(self.namespace()),
            false => written(self.name()).filter(|_| self.is_a("Namespace")),
        };
        let (operation, options) =
            if self.old.is_some() { ("UPDATE", "UpdateOptions") } else { ("CREATE", "CreateOptions") };
        let request = map(&[
            ("kind", of(version, kind)),
            ("resource", of(version, resource)),
            ("requestKind", of(self.version, kind)),
            ("requestResource", of(self.version, resource)),
            ("name", written(self.name())),
            ("namespace", namespace),
            ("operation", text(operation)),
            ("userInfo", Some(Data::Unknown(Unseen::User))),
            ("dryRun", Some(Data::Bool(false))),
            ("options", map(&[("apiVersion", text("meta.k8s.io/v1")), ("kind", text(options))])),
        ]);
        request.unwrap_or(Data::Null).into()
    }
}

/// The labels of a stored object.
pub fn labels(object: Value<'_>) -> Labels {
    let metadata = object.get("metadata").unwrap_or(values::OPAQUE);
    let map = metadata.get("labels");
    let mut labels = Labels::default();
    labels.is_open = map.unwrap_or(metadata).data.complete().is_err();
    let known =
        map.iter().flat_map(|map| map.entries()).filter_map(|(key, value)| Some((key.as_str()?, value.as_str())));
    known.fold(labels, |labels, (key, value)| labels.with(key, value))
}

/// For a kind whose CRD is not at hand.
fn guess_plural(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with(['s', 'x']) || name.ends_with("ch") || name.ends_with("sh") => name + "es",
        _ => name + "s",
    }
}
