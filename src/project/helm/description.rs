//! `Chart.yaml`.

use smol_str::SmolStr;

use super::{Attempt, fault};
use crate::{
    diagnostic::Quoted,
    source::{FileId, Place},
    template::{Map, Semver, Value, spell_float},
    yaml::{self, Kind, Node},
};

pub struct Description {
    /// Of its name.
    pub place: Place,
    pub name: SmolStr,
    pub version: Semver,
    pub is_library: bool,
    pub kube_version: Option<(SmolStr, Place)>,
    pub dependencies: Vec<Dependency>,
    /// As templates see it, but for its name and its dependencies.
    pub fields: Map,
}

#[derive(Clone)]
pub struct Dependency {
    pub place: Place,
    pub name: SmolStr,
    /// Its alias, or else its name.
    pub key: SmolStr,
    pub range: SmolStr,
    pub repository: SmolStr,
    pub condition: SmolStr,
    pub tags: Vec<SmolStr>,
    /// Each from a path in its values to one in the parent's, which is `.` for the top.
    pub imports: Vec<(String, String)>,
}

/// Helm takes a number where a string belongs, with the digits of a 32-bit float.
fn text(node: Option<Node<'_>>) -> SmolStr {
    match node {
        Some(node) if node.kind() == Kind::Float || node.kind() == Kind::Int && node.text().contains('.') => {
            spell_float((node.as_f64().unwrap_or(0.0) as f32).to_string().parse().unwrap_or(0.0)).into()
        }
        Some(node) if !node.is_collection() && !node.is_null() => node.text().into(),
        _ => SmolStr::default(),
    }
}

fn items<'n>(holder: Node<'n>, key: &str) -> impl Iterator<Item = Node<'n>> + use<'n> {
    holder.get(key).into_iter().flat_map(Node::children)
}

fn capitalised(node: Node<'_>, keys: &str) -> Map {
    let field = |name: &str| {
        let key = node.children().find(|it| it.key().eq_ignore_ascii_case(name));
        Value::from(text(key).replace(['\n', '\t', '\r'], " "))
    };
    keys.split(' ').map(|name| (name, field(name))).collect()
}

fn with_root<T>(file: FileId, text: &str, read: impl FnOnce(Option<Node<'_>>) -> Attempt<T>) -> Attempt<T> {
    let first = yaml::documents(text).find(|it| !it.as_ref().is_ok_and(|it| it.root().is_null())).transpose();
    read(first.map_err(|error| error.into_finding(file))?.as_ref().map(|it| it.root()))
}

impl Description {
    pub fn read(file: FileId, written: &str) -> Attempt<Description> {
        with_root(file, written, |root| {
            let root = root.ok_or_else(|| fault(Place { file, ..Place::default() }, "a chart needs a `name`"))?;
            let at = |key: &str| Place { file, span: root.get(key).unwrap_or(root).highlight() };
            let (name, kind) = (text(root.get("name")), text(root.get("type")));
            if matches!(&*name, "" | "." | "..") || name.contains('/') {
                return Err(fault(at("name"), "a chart needs a `name`, with no `/` in it").into());
            } else if !matches!(&*kind, "" | "application" | "library") {
                return Err(fault(at("type"), "a chart's `type` must be `application` or `library`").into());
            }
            let version = Semver::parse(&text(root.get("version")));
            let version = version.ok_or_else(|| fault(at("version"), "a chart needs a `version` such as `1.2.3`"))?;
            let fields = capitalised(
                root,
                "Home Version Description Icon APIVersion Condition Tags AppVersion KubeVersion Type",
            );
            let strings = |key| items(root, key).map(|it| Value::from(&*text(Some(it)))).collect::<Vec<_>>();
            let maintainers = items(root, "maintainers").map(|it| capitalised(it, "Name Email URL").into());
            let annotations = items(root, "annotations").map(|it| (it.key().into(), Value::from(&*text(Some(it)))));
            let more: [(&str, Value); 5] = [
                ("Sources", strings("sources").into()),
                ("Keywords", strings("keywords").into()),
                ("Maintainers", maintainers.collect::<Vec<_>>().into()),
                ("Annotations", Map::of_strings(annotations).into()),
                ("Deprecated", (root.get("deprecated").and_then(Node::as_bool) == Some(true)).into()),
            ];
            more.into_iter().for_each(|(key, value)| _ = fields.put(key.into(), Some(value)));
            Ok(Description {
                place: at("name"),
                is_library: kind == "library",
                kube_version: Some((text(root.get("kubeVersion")), at("kubeVersion"))).filter(|it| !it.0.is_empty()),
                dependencies: dependencies(file, root)?,
                name,
                version,
                fields,
            })
        })
    }
}

/// For `requirements.yaml`, where old charts list them.
pub fn read_dependencies(file: FileId, written: &str) -> Attempt<Vec<Dependency>> {
    with_root(file, written, |root| root.map_or(Ok(Vec::new()), |root| dependencies(file, root)))
}

fn dependencies(file: FileId, root: Node<'_>) -> Attempt<Vec<Dependency>> {
    let (mut all, mut keys) = (Vec::new(), rustc_hash::FxHashSet::default());
    for entry in items(root, "dependencies") {
        let [name, alias, range, repository, condition] =
            ["name", "alias", "version", "repository", "condition"].map(|key| text(entry.get(key)));
        let place = Place { file, span: entry.get("name").unwrap_or(entry).highlight() };
        let key = if alias.is_empty() { name.clone() } else { alias };
        if !keys.insert(key.clone()) {
            let finding = fault(place, format!("two dependencies go by the name {}", Quoted(&key)));
            return Err(finding.with_help("give one of them an `alias`").into());
        }
        let import = |it: Node<'_>| match it.kind() {
            Kind::Map => (text(it.get("child")).into(), text(it.get("parent")).into()),
            _ => (format!("exports.{}", it.text()), ".".into()),
        };
        let (tags, imports) =
            (items(entry, "tags").map(|it| text(Some(it))), items(entry, "import-values").map(import));
        all.push(Dependency {
            place,
            name,
            key,
            range,
            repository,
            condition,
            tags: tags.collect(),
            imports: imports.collect(),
        });
    }
    Ok(all)
}
