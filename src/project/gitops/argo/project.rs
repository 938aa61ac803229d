//! What an `AppProject` lets its Applications do.

use globset::GlobBuilder;
use rustc_hash::FxHashSet;

use crate::{
    diagnostic::{Finding, Quoted, Rule, Severity, nearest},
    project::{
        gitops::{
            context::{Context, Trust},
            inventory::{Entry, Wanted},
            key::Key,
            reading::{Fields, either, is_known, is_namespaced},
            repository::argo_sources,
        },
        kustomize::{Assembly, objects::Object, tree::Value},
        remote::{normalized, without_credentials},
    },
    source::Place,
};

const HOME: [(&str, &str); 2] = [("name", "in-cluster"), ("server", "https://kubernetes.default.svc")];

pub struct Project {
    name: String,
    spec: Value,
    /// Of its name, on the user's line.
    place: Place,
}

/// Whether a destination is the cluster that Argo CD runs in.
pub fn is_at_home(destination: &Value) -> bool {
    HOME.iter().any(|(key, home)| destination.text_of(key).starts_with(home))
}

/// A pattern or a text that we cannot read may match.
fn matches(pattern: &str, text: &str, stops_at_slash: bool) -> bool {
    let glob = || GlobBuilder::new(pattern).literal_separator(stops_at_slash).build().map(|it| it.compile_matcher());
    pattern == "*"
        || pattern == text
        || !is_known(pattern)
        || !is_known(text)
        || pattern.contains(['*', '?', '[', '{']) && glob().ok().is_none_or(|it| it.is_match(text))
}

/// With `!`, a pattern refuses what it matches and allows the rest.
fn admits(pattern: &str, text: &str) -> bool {
    pattern.strip_prefix('!').map_or_else(
        || matches(pattern, text, false),
        |it| !is_known(text) || !is_known(it) || !matches(it, text, false),
    )
}

impl Project {
    /// `None` if it is not at hand, or if others may widen it.
    pub fn of(application: &Entry, cx: &Context<'_>) -> Option<Project> {
        let wanted = |kind: &str, name: &str| Wanted {
            kind: kind.into(),
            name: name.into(),
            namespace: "".into(),
            ..application.itself()
        };
        let found = cx.find(wanted("AppProject", application.root.str_at("spec.project")))?;
        // Argo CD's own settings can add a global project to each that has certain labels.
        let has_labels = found
            .root
            .entries_at("metadata.labels")
            .iter()
            .any(|it| !it.key.contains("kubernetes.io/") && !it.key.starts_with("helm.sh/"));
        let may_be_widened = match cx.find(wanted("ConfigMap", "argocd-cm")) {
            Some(settings) if !settings.is_incomplete => settings.root.at("data.globalProjects").is_some(),
            _ => has_labels,
        };
        let (name, place) = (found.name().into(), found.declarer(cx.shop.files).place);
        let spec =
            found.root.at("spec").filter(|_| !may_be_widened && !found.is_incomplete && !application.is_incomplete);
        spec.filter(|_| cx.trust > Trust::Doubtful).map(|spec| Project { name, spec: spec.clone(), place })
    }

    pub fn add_to(&self, key: &mut Key) {
        key.add_value(&self.spec);
    }

    fn refusal(&self, place: Place, what: String, list: &str) -> Finding {
        Finding::new(
            Rule::ForbiddenByProject,
            place,
            format!("the project {} does not allow {what}", Quoted(&self.name)),
        )
        .with_help(format!("change this, or the project's `{list}`"))
        .with_related(self.place, "the project")
    }

    /// The entries that may be about the cluster. One that goes by the address may be about a cluster that goes by its name.
    fn destinations<'p>(&'p self, destination: &'p Value) -> impl Iterator<Item = &'p Value> {
        self.spec.items_at("destinations").iter().filter(|entry| {
            HOME.iter().filter(|(key, _)| entry.at(key).is_some()).any(|(key, home)| {
                match if is_at_home(destination) {
                    either(destination.text_of(key), home)
                } else {
                    destination.text_of(key)
                } {
                    "" => !is_at_home(entry),
                    own => admits(entry.text_of(key), own),
                }
            })
        })
    }

    fn allows_namespace(&self, destination: &Value, namespace: &str) -> bool {
        let patterns = || self.destinations(destination).map(|entry| entry.text_of("namespace"));
        patterns().any(|it| admits(it, namespace))
            && patterns().filter(|it| it.starts_with('!')).all(|it| admits(it, namespace))
    }

    pub fn check_application(&self, spec: &Value) -> Vec<Finding> {
        // A Secret that registers a repository or a cluster can add it to a project, and is seldom in git.
        let unless_scoped = |finding: Finding| Finding { severity: Severity::Warning, ..finding };
        let mut findings = Vec::new();
        for url in argo_sources(spec).iter().map(|it| it.text_at("repoURL")).filter(|it| !it.is_empty() && is_known(it))
        {
            let patterns = || self.spec.items_at("sourceRepos").iter().map(Value::text);
            let is_match =
                |it: &str| it == "*" || matches(&normalized(it), &normalized(&url), true) || matches(it, &url, true);
            let is_denied = patterns().filter_map(|it| it.strip_prefix('!')).any(|it| is_known(it) && is_match(it));
            if is_denied || !patterns().any(|it| it.starts_with('!') || is_match(it)) {
                let what = format!("the source {}", Quoted(&without_credentials(&url)));
                findings.push(unless_scoped(self.refusal(url.place, what, "sourceRepos")));
            }
        }
        let Some(destination) = spec.at("destination") else { return findings };
        let (cluster, namespace) =
            (destination.text_at("name").or(&destination.text_at("server")).clone(), destination.text_at("namespace"));
        if self.destinations(destination).next().is_none() && !cluster.is_empty() {
            let what = format!("the cluster {}", Quoted(&without_credentials(&cluster)));
            findings.push(unless_scoped(self.refusal(cluster.place, what, "destinations")));
        } else if !namespace.is_empty() && !self.allows_namespace(destination, &namespace) {
            findings.push(self.refusal(
                namespace.place,
                format!("the namespace {}", Quoted(&namespace)),
                "destinations",
            ));
        }
        findings
    }

    fn allows_kind(&self, object: &Object, is_namespaced: bool) -> bool {
        let is_it = |entry: &Value| {
            let parts = [("group", &object.id.of.group), ("kind", &object.id.of.kind)];
            parts.iter().all(|(key, own)| matches(entry.text_of(key), own, false))
                && matches(either(entry.text_of("name"), "*"), &object.id.name, false)
        };
        let list = |end| self.spec.at(&format!("{}Resource{end}", if is_namespaced { "namespace" } else { "cluster" }));
        let has_it = |list: &Value| list.items().iter().any(is_it);
        list("Whitelist").map_or(is_namespaced, has_it) && !list("Blacklist").is_some_and(has_it)
    }

    /// One finding for each kind and each namespace that is refused.
    pub fn check_objects(&self, assembly: &Assembly, spec: &Value) -> Vec<Finding> {
        let (mut findings, mut kinds, mut namespaces) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        let destination = spec.at("destination").filter(|it| self.destinations(it).next().is_some());
        for object in assembly.objects.iter().filter(|it| is_known(&it.id.of.kind) && is_known(&it.id.of.group)) {
            let (id, scope) = (&object.id, is_namespaced(&object.root));
            let mut refuse = |place, what, list| {
                let finding = self
                    .refusal(place, what, list)
                    .with_related(spec.text_at("project").place, "it is deployed under this");
                findings.push(Finding { object: Some(object.original.id.to_string()), ..finding });
            };
            let is_allowed = [true, false].into_iter().any(|it| scope != Some(!it) && self.allows_kind(object, it));
            if !is_allowed && kinds.insert(&id.of) {
                let list = if scope == Some(false) { "clusterResourceWhitelist" } else { "namespaceResourceWhitelist" };
                refuse(object.root.text_at("kind").place, format!("the kind {}", Quoted(&id.of.kind)), list);
            }
            let is_own =
                !id.namespace.is_empty() && id.namespace != spec.str_at("destination.namespace") && scope == Some(true);
            if is_own
                && namespaces.insert(&id.namespace)
                && destination.is_some_and(|it| !self.allows_namespace(it, &id.namespace))
            {
                refuse(
                    object.root.text_at("metadata.namespace").place,
                    format!("the namespace {}", Quoted(&id.namespace)),
                    "destinations",
                );
            }
        }
        findings
    }
}

/// A project is often made by hand, so only a near miss shows that one is missing.
pub fn misspelt(application: &Entry, cx: &Context<'_>) -> Vec<Finding> {
    let name = application.root.text_at("spec.project");
    let projects = || [cx.inventory, cx.earlier].into_iter().flat_map(|it| &it.projects).map(|it| &**it);
    let meant = (is_known(&name) && &*name != "default" && projects().all(|it| it != &*name))
        .then(|| nearest(&name, projects()));
    let finding = |meant| {
        let message = format!("there is no AppProject {}, so Argo CD does not sync this", Quoted(&name));
        Finding::new(Rule::MissingObject, name.place, message).with_help(format!("did you mean {}?", Quoted(meant)))
    };
    meant.flatten().map(finding).into_iter().collect()
}
