//! Follows an overlay as a build would, to learn which resource each object starts from and what changes it.
//!
//! Nothing is merged here: the verdict is on what Kustomize itself renders.

use std::path::Path;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::{
    Kustomization, Overlay, Usage,
    reader::{entries, items},
};
use crate::{
    project::Files,
    source::{FileId, Place, Span},
    yaml::{self, Document, Kind, Node},
};

/// Bases that share bases can multiply without bound.
const MAX_VISITS: usize = 5000;

/// A node, and the file that it is written in.
#[derive(Clone, Copy)]
pub(super) struct Spot<'a> {
    pub file: FileId,
    /// Which of the file's documents.
    pub part: usize,
    pub node: Node<'a>,
    /// For an inline patch whose own spans are no places in the file: the string that holds it.
    stand_in: Option<Span>,
}

impl<'a> Spot<'a> {
    pub fn at(self, node: Node<'a>) -> Spot<'a> {
        Spot { node, ..self }
    }

    pub fn place(self) -> Place {
        Place { file: self.file, span: self.stand_in.unwrap_or_else(|| self.node.highlight()) }
    }

    pub fn key_place(self) -> Place {
        self.stand_in.or(self.node.key_span()).map_or_else(|| self.place(), |span| Place { file: self.file, span })
    }
}

#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    /// A strategic merge patch.
    Merge(Spot<'a>),
    /// One operation of a JSON patch.
    Operation(Spot<'a>),
    /// An entry of a kustomization, such as `namespace` or `images`.
    Setting(Spot<'a>),
    /// A generator that adds to, or replaces, an earlier object.
    Generator(Spot<'a>),
    /// A target of a replacement.
    Replacement(Spot<'a>),
    Unseen,
}

#[derive(Clone)]
pub(super) struct Item<'a> {
    pub kind: &'a str,
    /// The resource, or the entry of a generator.
    pub origin: Spot<'a>,
    pub is_generated: bool,
    /// Every name that it has had. Patches may use any, and the last is the rendered one.
    pub names: Vec<String>,
    pub namespace: Option<&'a str>,
    pub changes: Vec<Change<'a>>,
}

/// A patch, and the entry of a kustomization that names it.
#[derive(Clone, Copy)]
pub(super) struct Patch<'a> {
    pub entry: Spot<'a>,
    pub root: Spot<'a>,
    pub target: Option<Node<'a>>,
}

pub struct Assembly<'a> {
    pub(super) items: Vec<Item<'a>>,
    pub(super) patches: Vec<Patch<'a>>,
    overlay: &'a Overlay,
    files: &'a Files,
    documents: &'a Documents<'a>,
    visits: usize,
}

/// By file and, for an inline patch, the start of its string.
type Documents<'a> = FxHashMap<(FileId, Option<u32>), Vec<Option<Document<'a>>>>;

impl Assembly<'_> {
    pub fn with<T>(overlay: &Overlay, files: &Files, act: impl FnOnce(&Assembly<'_>) -> T) -> T {
        let mut texts = Vec::new();
        for (path, usage) in &overlay.inputs {
            if *usage != Usage::Data || crate::project::listing::has_manifest_extension(path) {
                texts.extend(files.read(path).ok().map(|source| ((files.id(path), None), source)));
            }
        }
        for it in overlay.kustomizations.values() {
            texts.extend(it.inline_patches.iter().map(|body| ((it.file, Some(body.span.start)), body.source.clone())));
        }
        let parse = |text| yaml::documents(text).map(Result::ok).collect();
        let documents: Documents<'_> = texts.iter().map(|(key, source)| (*key, parse(&source.text))).collect();
        let mut assembly =
            Assembly { items: Vec::new(), patches: Vec::new(), overlay, files, documents: &documents, visits: 0 };
        assembly.items = assembly.visit(&overlay.folder, Vec::new(), &mut Vec::new());
        act(&assembly)
    }
}

impl<'a> Assembly<'a> {
    pub(super) fn roots(&self, file: FileId, inline: Option<u32>) -> impl Iterator<Item = Spot<'a>> + use<'a> {
        let documents = self.documents.get(&(file, inline)).into_iter().flatten().enumerate();
        documents
            .filter_map(move |(part, it)| Some(Spot { file, part, node: it.as_ref()?.root(), stand_in: None }))
            .filter(|root| !root.node.is_null())
    }

    /// `objects` are those of the kustomization that includes this one, if this is a component.
    fn visit(&mut self, folder: &'a Path, mut objects: Vec<Item<'a>>, open: &mut Vec<&'a Path>) -> Vec<Item<'a>> {
        let Some(kustomization) = self.overlay.kustomizations.get(folder) else { return objects };
        let Some(top) = self.roots(kustomization.file, None).next() else { return objects };
        self.visits += 1;
        if open.contains(&folder) || self.visits > MAX_VISITS || open.len() > yaml::MAX_DEPTH {
            return objects;
        }
        open.push(folder);
        for reference in &kustomization.references {
            match reference.usage {
                Usage::Base => objects.extend(self.visit(&reference.path, Vec::new(), open)),
                Usage::Resource => {
                    self.roots(self.files.id(&reference.path), None).for_each(|it| add(it, &mut objects))
                }
                _ => {}
            }
        }
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            items(top.node, key).for_each(|generator| generate(top.at(generator), kind, &mut objects));
        }
        for component in kustomization.references.iter().filter(|it| it.usage == Usage::Component) {
            objects = self.visit(&component.path, objects, open);
        }
        open.pop();

        for entry in items(top.node, "patchesStrategicMerge").chain(items(top.node, "patches")) {
            self.patch(kustomization, top.at(entry), &mut objects);
        }
        for key in ["namespace", "namePrefix", "nameSuffix", "commonLabels", "labels", "commonAnnotations"] {
            entries(top.node, key).for_each(|entry| set(key, top.at(entry), &mut objects));
        }
        items(top.node, "patchesJson6902").for_each(|entry| self.patch(kustomization, top.at(entry), &mut objects));
        for key in ["replicas", "images"] {
            entries(top.node, key).for_each(|entry| set(key, top.at(entry), &mut objects));
        }
        items(top.node, "replacements").for_each(|entry| self.replace(kustomization, top.at(entry), &mut objects));
        if kustomization.has_unseen_changes {
            objects.iter_mut().for_each(|object| object.changes.push(Change::Unseen));
        }
        objects
    }

    /// The documents of the file or inline text that a string of the kustomization stands for.
    fn named_by(&self, kustomization: &Kustomization, string: Node<'a>) -> Vec<Spot<'a>> {
        if let Some(body) = kustomization.inline_patches.iter().find(|body| body.span == string.span()) {
            let stand_in = (!body.is_in_place).then_some(body.span);
            return self.roots(kustomization.file, Some(body.span.start)).map(|it| Spot { stand_in, ..it }).collect();
        }
        let reference = kustomization.reference_at(string.span());
        reference.into_iter().flat_map(|it| self.roots(self.files.id(&it.path), None)).collect()
    }

    fn patch(&mut self, kustomization: &Kustomization, entry: Spot<'a>, objects: &mut Vec<Item<'a>>) {
        let string = entries(entry.node, "path").chain(entries(entry.node, "patch")).next().unwrap_or(entry.node);
        let target = entries(entry.node, "target").find(|target| target.kind() == Kind::Map);
        let roots = self.named_by(kustomization, string);
        if roots.is_empty() {
            objects.iter_mut().for_each(|object| object.changes.push(Change::Unseen));
        }
        for root in roots {
            self.patches.push(Patch { entry: entry.at(string), root, target });
            let selector = target.map_or_else(|| Selector::of_patch(root.node), Selector::of_target);
            // It may be meant for any object of its kind, and have the name wrong.
            if target.is_none() && !objects.iter().any(|object| selector.matches(object)) {
                objects
                    .iter_mut()
                    .filter(|it| selector.kind.matches(it.kind))
                    .for_each(|it| it.changes.push(Change::Unseen));
            }
            if root.node.get_str("$patch") == Some("delete") && selector.is_exact {
                objects.retain(|object| !selector.matches(object));
            }
            for object in objects.iter_mut().filter(|object| selector.matches(object)) {
                if root.node.kind() != Kind::List {
                    object.changes.push(Change::Merge(root));
                    continue;
                }
                for operation in root.node.children() {
                    object.changes.push(Change::Operation(root.at(operation)));
                    if operation.get_str("path") == Some("/metadata/name") && selector.is_exact {
                        object.names.extend(operation.get_str("value").map(str::to_owned));
                    }
                }
            }
        }
    }

    fn replace(&self, kustomization: &Kustomization, entry: Spot<'a>, objects: &mut [Item<'a>]) {
        let roots = entry.node.get("path").map_or_else(|| vec![entry], |path| self.named_by(kustomization, path));
        for root in roots {
            let listed = root.node.children().filter(|_| root.node.kind() == Kind::List);
            for target in listed.chain([root.node]).flat_map(|replacement| items(replacement, "targets")) {
                let Some(selector) = target.get("select").map(Selector::of_target) else { continue };
                for object in objects.iter_mut().filter(|object| selector.matches(object)) {
                    object.changes.push(Change::Replacement(root.at(target)));
                }
            }
        }
    }
}

pub(super) fn metadata<'a>(object: Node<'a>, key: &str) -> Option<&'a str> {
    Some(object.get("metadata")?.get(key)?.text())
}

fn add<'a>(root: Spot<'a>, objects: &mut Vec<Item<'a>>) {
    let kind = root.node.get_str("kind").unwrap_or_default();
    match root.node.get("items").filter(|_| kind.ends_with("List")) {
        Some(items) => items.children().for_each(|item| add(root.at(item), objects)),
        None => objects.push(Item {
            kind,
            origin: root,
            is_generated: false,
            names: vec![metadata(root.node, "name").unwrap_or_default().into()],
            namespace: metadata(root.node, "namespace"),
            changes: Vec::new(),
        }),
    }
}

fn generate<'a>(generator: Spot<'a>, kind: &'static str, objects: &mut Vec<Item<'a>>) {
    let name = generator.node.get("name").map_or("", Node::text);
    let is_update = matches!(generator.node.get_str("behavior"), Some("merge" | "replace"));
    match objects.iter_mut().find(|it| is_update && it.kind == kind && it.names.iter().any(|it| it == name)) {
        Some(earlier) => earlier.changes.push(Change::Generator(generator)),
        None => objects.push(Item {
            kind,
            origin: generator,
            is_generated: true,
            names: vec![name.into()],
            namespace: generator.node.get_str("namespace"),
            changes: vec![Change::Generator(generator)],
        }),
    }
}

fn set<'a>(key: &str, entry: Spot<'a>, objects: &mut [Item<'a>]) {
    let value = entry.node.text();
    for object in objects {
        let name = object.names.last().map_or("", String::as_str);
        let keeps_name = matches!(object.kind, "CustomResourceDefinition" | "APIService" | "Namespace");
        match key {
            "namePrefix" | "nameSuffix" if keeps_name => continue,
            "namePrefix" => object.names.push(format!("{value}{name}")),
            "nameSuffix" => object.names.push(format!("{name}{value}")),
            "namespace" if object.kind == "Namespace" => object.names.push(value.into()),
            "namespace" => object.namespace = Some(value),
            _ => {}
        }
        object.changes.push(Change::Setting(entry));
    }
}

/// Which objects a patch may apply to. It errs towards too many.
struct Selector<'a> {
    kind: Pattern<'a>,
    name: Pattern<'a>,
    /// No label or annotation selector narrows it further.
    is_exact: bool,
}

enum Pattern<'a> {
    Any,
    Text(&'a str),
    Regex(Regex),
}

impl<'a> Selector<'a> {
    fn of_patch(root: Node<'a>) -> Selector<'a> {
        let text = |text: Option<&'a str>| text.map_or(Pattern::Any, Pattern::Text);
        Selector { kind: text(root.get_str("kind")), name: text(metadata(root, "name")), is_exact: true }
    }

    fn of_target(target: Node<'a>) -> Selector<'a> {
        let pattern = |key| match entries(target, key).next().map_or("", Node::text) {
            "" => Pattern::Any,
            text if !text.contains(|c| "*+?|()[]{}^$\\".contains(c)) => Pattern::Text(text),
            text => Regex::new(&format!("^(?:{text})$")).map_or(Pattern::Any, Pattern::Regex),
        };
        let is_exact = !target.children().any(|entry| entry.key().ends_with("Selector"));
        Selector { kind: pattern("kind"), name: pattern("name"), is_exact }
    }

    fn matches(&self, object: &Item<'_>) -> bool {
        self.kind.matches(object.kind) && object.names.iter().any(|name| self.name.matches(name))
    }
}

impl Pattern<'_> {
    fn matches(&self, text: &str) -> bool {
        match self {
            Pattern::Any => true,
            Pattern::Text(wanted) => *wanted == text,
            Pattern::Regex(regex) => regex.is_match(text),
        }
    }
}
