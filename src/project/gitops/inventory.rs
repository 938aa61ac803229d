//! The objects of a cluster that Flux and Argo CD act on or look up.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{
    delivery::Declarer,
    reading::{Fields, either},
    seeds::{is_deployer, is_of_a_tool},
    trail::Trail,
};
use crate::{
    diagnostic::{Finding, object_label},
    project::{
        Files,
        kustomize::{
            Assembly,
            objects::Object,
            tree::{Entry as Field, Value},
        },
    },
};

#[derive(Clone)]
pub struct Entry {
    pub root: Value,
    /// The cluster that it is in. Empty for the one that the root is applied to.
    pub destination: SmolStr,
    pub trail: Arc<Trail>,
    /// Something that we could not apply may add to it.
    pub is_incomplete: bool,
}

#[derive(Clone)]
pub struct Wanted {
    pub kind: SmolStr,
    pub name: SmolStr,
    pub namespace: SmolStr,
    pub destination: SmolStr,
}

impl Entry {
    pub fn kind(&self) -> &str {
        self.root.text_of("kind")
    }

    fn group(&self) -> &str {
        self.root.text_of("apiVersion").split_once('/').map_or("", |(group, _)| group)
    }

    pub fn name(&self) -> &str {
        self.root.str_at("metadata.name")
    }

    pub fn namespace(&self) -> &str {
        self.root.str_at("metadata.namespace")
    }

    pub fn is_deployer(&self) -> bool {
        is_deployer(self.group(), self.kind()) && self.root.at("spec").is_some()
    }

    /// Those of a build's objects that are of use.
    pub fn all_in(assembly: &Assembly, destination: &str, trail: &Arc<Trail>) -> Vec<Entry> {
        let entry = |it: &Object| Entry {
            root: it.root.clone(),
            destination: destination.into(),
            trail: trail.clone(),
            is_incomplete: it.is_incomplete,
        };
        assembly.objects.iter().filter(|it| Entry::is_of_use(&it.root)).map(entry).collect()
    }

    fn is_of_use(object: &Value) -> bool {
        let (api_version, kind) = (object.text_of("apiVersion"), object.text_of("kind"));
        api_version.split_once('/').is_some_and(|(group, _)| is_of_a_tool(group))
            || matches!(
                kind,
                "ConfigMap" | "Secret" | "ExternalSecret" | "SealedSecret" | "MutatingWebhookConfiguration"
            )
    }

    /// What a reference with a `name`, and perhaps a `kind` and a `namespace`, asks for.
    pub fn wants(&self, reference: &Value, usual_kind: &str) -> Wanted {
        Wanted {
            kind: either(reference.text_of("kind"), usual_kind).into(),
            name: reference.text_of("name").into(),
            namespace: either(reference.text_of("namespace"), self.namespace()).into(),
            destination: self.destination.clone(),
        }
    }

    pub fn itself(&self) -> Wanted {
        let (kind, name, namespace) = (self.kind().into(), self.name().into(), self.namespace().into());
        Wanted { kind, name, namespace, destination: self.destination.clone() }
    }

    pub fn declarer(&self, files: &Files) -> Declarer {
        let target_namespace = match self.kind() {
            "Kustomization" => self.root.str_at("spec.targetNamespace"),
            "HelmRelease" => either(self.root.str_at("spec.targetNamespace"), self.namespace()),
            "Application" => self.root.str_at("spec.destination.namespace"),
            _ => self.root.str_at("spec.template.spec.destination.namespace"),
        };
        Declarer {
            kind: self.kind().into(),
            namespace: self.namespace().into(),
            name: self.name().into(),
            place: self.trail.place(self.root.text_at("metadata.name").place, files),
            target_namespace: target_namespace.into(),
        }
    }

    /// Names the object in a finding about it, and moves that to the user's line.
    pub fn own(&self, mut finding: Finding, files: &Files) -> Finding {
        let parts = [self.kind(), self.namespace(), self.name()];
        finding.object = Some(object_label(parts.into_iter().filter(|part| !part.is_empty())));
        self.trail.move_declared(&mut finding, files);
        finding
    }

    /// The ExternalArtifacts of an ArtifactGenerator, each with its own `copy` and the generator's `sources`.
    fn artifacts(&self) -> Vec<Entry> {
        let made = |artifact: &Value| {
            let (mut root, mut spec, place) = (self.root.clone(), artifact.clone(), artifact.place);
            spec.set("sources", place, self.root.at("spec.sources")?.clone());
            root.get_mut("metadata")?.set("name", place, artifact.at("name")?.clone());
            root.set("kind", place, Value::string("ExternalArtifact", place));
            root.set("spec", place, spec);
            Some(Entry { root, ..self.clone() })
        };
        self.root
            .items_at("spec.artifacts")
            .iter()
            .filter(|_| self.kind() == "ArtifactGenerator")
            .filter_map(made)
            .collect()
    }

    /// The keys of a ConfigMap or a Secret, each with its text unless that is encrypted.
    pub fn data(&self) -> impl Iterator<Item = (&Field, Option<String>)> {
        let readable = |field: &Field| Some(field.value.text().to_owned()).filter(|text| !text.starts_with("ENC["));
        let decoded = |text: String| String::from_utf8(STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?).ok();
        let is_secret = self.kind() == "Secret";
        let data = self.root.entries_at("data").iter();
        let data = data.map(move |it| (it, if is_secret { readable(it).and_then(decoded) } else { readable(it) }));
        data.chain(self.root.entries_at("stringData").iter().map(move |it| (it, readable(it))))
    }
}

#[derive(Default)]
pub struct Inventory {
    pub entries: Vec<Entry>,
    by_name: FxHashMap<SmolStr, Vec<usize>>,
    /// The names of the AppProjects.
    pub projects: Vec<SmolStr>,
    /// A webhook changes Kustomizations, which is a common way to give them all the same variables.
    pub has_webhook: bool,
}

impl Inventory {
    pub fn named(&self, name: &str) -> impl Iterator<Item = &Entry> + Clone {
        self.by_name.get(name).into_iter().flatten().map(|&at| &self.entries[at])
    }

    /// An object with no namespace is applied by hand, to any.
    pub fn position(&self, wanted: &Wanted) -> Option<usize> {
        self.by_name.get(&wanted.name)?.iter().copied().find(|&at| {
            let (entry, namespace) = (&self.entries[at], self.entries[at].namespace());
            entry.kind() == wanted.kind
                && entry.destination == wanted.destination
                && (namespace == wanted.namespace || namespace.is_empty() || wanted.namespace.is_empty())
        })
    }

    pub fn find(&self, wanted: &Wanted) -> Option<&Entry> {
        self.position(wanted).map(|at| &self.entries[at])
    }

    /// Of two with one identity the first stays, unless the second `replaces` it.
    pub fn add(&mut self, entry: Entry, replaces: bool) {
        entry.artifacts().into_iter().for_each(|artifact| self.add(artifact, replaces));
        match self.position(&entry.itself()) {
            Some(at) if replaces => self.entries[at] = entry,
            Some(_) => {}
            None => {
                let is_for_flux = |rule: &Value| {
                    rule.items_at("apiGroups").iter().any(|it| it.text().starts_with("kustomize.toolkit"))
                };
                let mut rules = entry.root.items_at("webhooks").iter().flat_map(|it| it.items_at("rules"));
                self.has_webhook |= rules.any(is_for_flux) || entry.name() == "kustomize-mutating-webhook";
                self.projects.extend((entry.kind() == "AppProject").then(|| entry.name().into()));
                self.by_name.entry(entry.name().into()).or_default().push(self.entries.len());
                self.entries.push(entry);
            }
        }
    }
}
