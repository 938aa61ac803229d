//! Renders a chart to what `helm template` prints, in its order.

use std::sync::Arc;

use super::{
    Attempt, Blocked, Chart, Gap,
    dependencies::Member,
    documents, fault, keys, render, scalars, schema,
    session::{Aim, Release, Session},
    source_map::{ChartMap, Tracer, invalid_yaml},
};
use crate::{
    config::Settings,
    diagnostic::Finding,
    project::{Files, listing::has_manifest_extension},
    source::{Place, Source},
    template::{Text, text_of_bytes},
    yaml::{self, Kind, Node},
};

/// Any other kind comes after these, by its name.
const INSTALL_ORDER: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy \
    PodDisruptionBudget ServiceAccount Secret SecretList ConfigMap StorageClass PersistentVolume PersistentVolumeClaim \
    CustomResourceDefinition ClusterRole ClusterRoleList ClusterRoleBinding ClusterRoleBindingList Role RoleList \
    RoleBinding RoleBindingList Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler \
    StatefulSet Job CronJob IngressClass Ingress APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration";

#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub has_crds: bool,
    pub skips_hooks: bool,
    pub skips_tests: bool,
    pub skips_schema: bool,
}

pub struct Printed {
    pub map: ChartMap,
    /// The rest is rendered past them.
    pub gaps: Vec<Gap>,
    /// About the release's values.
    pub warnings: Vec<Finding>,
}

pub fn print(release: &Release<'_>, contents: Contents, files: &Files) -> Attempt<Printed> {
    let mut session = Session::load(release, files)?;
    let chart = session.root.package.description.place;
    if session.root.package.description.is_library {
        return Err(fault(chart, "a library chart cannot be installed").into());
    }
    session.findings.retain(|finding| !contents.skips_schema || !schema::has_found(finding));
    let (mut ranked, mut warnings) = (Vec::new(), Vec::new());
    for at in 0..session.templates.len() {
        let output = match (!session.templates[at].is_helper()).then(|| session.run(at)) {
            Some(Ok(output)) if !session.templates[at].is_notes() => output,
            Some(Err(fault)) if !session.note(*fault.clone(), at) => break,
            _ => continue,
        };
        for document in documents::split(&output) {
            let tracer = Tracer { output: &document, origins: &session.machine.origins, chart, files };
            scalars::seal_secrets(tracer);
            let is_given = |it: &Finding| release.values.iter().any(|(file, _)| *file == it.place.file);
            warnings.extend(scalars::respelt_numbers(tracer).into_iter().filter(is_given));
            let name = session.templates[at].name.clone();
            let held = || {
                files.add_derived(
                    release.folder,
                    &format!("rendered {name}"),
                    Arc::new(Source::new(document.text.clone())),
                )
            };
            let rank = match yaml::documents(&document.text).next() {
                Some(Err(error)) => {
                    let file = held();
                    Err(tracer.move_all(invalid_yaml(error, file), file))
                }
                Some(Ok(parsed)) => rank(parsed.root(), contents).map_err(|node| {
                    let finding = fault(
                        Place { file: held(), span: node.highlight() },
                        "Helm cannot read this as the head of an object",
                    );
                    tracer.move_all(finding.clone(), finding.place.file)
                }),
                None => Ok(Some((false, usize::MAX, String::new()))),
            };
            match rank {
                Ok(rank) => ranked.extend(rank.map(|rank| (rank, name, document))),
                Err(finding) => session.findings.push(finding),
            }
        }
    }
    let gaps = session.gaps();
    if let Some(gap) = gaps
        .iter()
        .find(|gap| gap.is_hung || gap.is_hiding && (release.aim == Aim::Print || !session.findings.is_empty()))
    {
        return Err(Blocked::Gap(gap.clone()));
    } else if !session.findings.is_empty() {
        return Err(Blocked::Faults(std::mem::take(&mut session.findings)));
    }
    ranked.sort_by(|a, b| (&a.0, &a.1).cmp(&(&b.0, &b.1)));
    let mut output = Text::default();
    if contents.has_crds {
        add_crds(&session.root, &session.root.name, &mut output);
    }
    for (count, ((is_hook, ..), name, document)) in ranked.iter().enumerate() {
        documents::add(&mut output, name, document);
        // The last of those that are no hooks loses the blank lines at its end.
        if !is_hook && ranked.get(count + 1).is_none_or(|next| next.0.0) {
            let (mut trimmed, end) = (Text::default(), output.text.trim_end().len());
            trimmed.append(&output, 0..end, None);
            trimmed.text.push('\n');
            output = trimmed;
        }
    }
    // What cannot be read may read any key.
    if release.aim == Aim::Check && !session.machine.mode.lacks_definitions {
        warnings.extend(keys::check(&session, release, files));
    }
    Ok(Printed { map: ChartMap { output, origins: session.machine.origins.clone(), chart }, gaps, warnings })
}

/// With one of its sets of values, and the names that Helm makes up.
pub fn print_variant(chart: &Chart, variant: usize, files: &Files, settings: &Settings) -> Attempt<Printed> {
    let release = Release { aim: Aim::Print, is_lenient: false, ..render::release(chart, variant, files, settings)? };
    print(&release, Contents::default(), files)
}

/// Whether it is a hook, and its kind's rank and name. `None` if it is left out. The error is a node of the wrong shape.
fn rank(root: Node<'_>, contents: Contents) -> Result<Option<(bool, usize, String)>, Node<'_>> {
    let metadata = root.get("metadata");
    let annotations = metadata.and_then(|it| it.get("annotations"));
    let maps = [Some(root), metadata, annotations]
        .into_iter()
        .flatten()
        .filter(|it| !matches!(it.kind(), Kind::Map | Kind::Null));
    let texts =
        [root.get("apiVersion"), root.get("kind"), metadata.and_then(|it| it.get("name"))].into_iter().flatten();
    let texts = texts.chain(annotations.into_iter().flat_map(Node::children));
    if let Some(node) = maps.chain(texts.filter(|it| it.is_collection())).next() {
        return Err(node);
    }
    let hook = annotations.and_then(|it| it.get("helm.sh/hook")).map(|it| it.text().to_ascii_lowercase());
    let is_event = |event: &str| match event.split_once('-') {
        Some(("pre" | "post", "install" | "delete" | "upgrade" | "rollback")) => true,
        _ => matches!(event, "test" | "test-success") && !contents.skips_tests,
    };
    let is_kept =
        hook.as_ref().is_none_or(|events| !contents.skips_hooks && events.split(',').map(str::trim).all(is_event));
    let kind = root.get_str("kind").unwrap_or_default();
    let position = INSTALL_ORDER.split(' ').position(|known| known == kind).unwrap_or(usize::MAX);
    Ok(is_kept.then(|| (hook.is_some(), position, kind.to_owned())))
}

fn add_crds(member: &Member, path: &str, output: &mut Text) {
    let is_crd = |name: &str| name.starts_with("crds/") && has_manifest_extension(name.as_ref());
    for (name, file) in member.package.files.iter().filter(|(name, _)| is_crd(name)) {
        let text = text_of_bytes(&file.bytes().unwrap_or_default()) + "\n";
        documents::add(output, &format!("{path}/{name}"), &Text { text, marks: Vec::new() });
    }
    member.members.iter().for_each(|inner| add_crds(inner, &format!("{path}/charts/{}", inner.name), output));
}
