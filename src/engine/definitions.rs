//! Brings what the tree itself defines to the checks: its CRDs, and for policies its namespaces.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    extensions::Extensions,
    parallel,
    plan::Plan,
    report::Report,
    run::Run,
    task::Task,
    text::{Checker, Cut, Text, Treatment},
};
use crate::{
    config::Settings,
    project::Files,
    schema::{self, Content},
    yaml,
};

/// Checks those custom resources again whose CRD is in the tree. Returns the extensions with these CRDs.
pub fn apply(run: &mut Run<'_>) -> Extensions {
    let checker = run.checker;
    let mut extensions = checker.extensions.clone();
    let kinds = run.reported().flat_map(|(_, done)| done.reports()).flat_map(|report| &report.custom_kinds);
    let wanted: FxHashSet<Box<str>> = kinds.collect::<FxHashSet<_>>().into_iter().cloned().collect();
    if wanted.is_empty() {
        return extensions;
    }
    // What a chart renders counts for that chart alone: other files would see it only in runs that render it.
    let is_rendered = |text: &&Text| matches!(text.treatment, Treatment::RenderedByHelm { .. });
    let is_written = |text: &&Text| {
        !is_rendered(text) && !matches!(text.treatment, Treatment::BuiltByKustomize | Treatment::Template)
    };
    let mut texts: Vec<&Text> = run.done.iter().flatten().flat_map(|done| &done.texts).filter(is_written).collect();
    texts.retain(|text| text.reports().flat_map(|report| &report.definitions).any(|(_, kind)| wanted.contains(kind)));
    texts.sort_by_cached_key(|text| checker.files.sources.path(text.written));
    texts.dedup_by_key(|text| text.written);
    let defined = add_crds(texts, &wanted, &mut extensions, checker.files);

    let reported =
        run.done.iter_mut().zip(&run.plan.jobs).filter(|(_, job)| job.is_reported).filter_map(|it| it.0.as_mut());
    let pending: Vec<_> = reported.filter(|done| done.reports().any(|it| !it.custom_kinds.is_empty())).collect();
    let is_worth_it = !defined.is_empty() && pending.len() > 8;
    parallel::map(pending, is_worth_it, checker.settings.jobs, |done| {
        let mut extensions = std::borrow::Cow::Borrowed(&extensions);
        let has_own = done.texts.iter().filter(is_rendered).any(|it| it.reports().any(|it| !it.definitions.is_empty()));
        let own = if has_own {
            add_crds(done.texts.iter().collect(), &wanted, extensions.to_mut(), checker.files)
        } else {
            FxHashSet::default()
        };
        let is_wanted =
            |report: &Report| report.custom_kinds.iter().any(|kind| defined.contains(kind) || own.contains(kind));
        if done.reports().any(is_wanted) {
            let checker = Checker { extensions: &extensions, ..checker };
            let texts = Arc::make_mut(done).texts.iter_mut();
            texts.filter(|text| text.reports().any(is_wanted)).for_each(|text| checker.again(text, is_wanted));
        }
    });
    extensions
}

/// Adds the CRDs in `texts` that may define a `wanted` kind, and returns those kinds.
fn add_crds(
    texts: Vec<&Text>,
    wanted: &FxHashSet<Box<str>>,
    extensions: &mut Extensions,
    files: &Files,
) -> FxHashSet<Box<str>> {
    let (mut defined, mut added) = (FxHashSet::default(), FxHashSet::default());
    for text in texts {
        let mut found =
            text.reports().flat_map(|report| &report.definitions).filter(|(_, kind)| wanted.contains(kind)).peekable();
        let Some(cut) = found.peek().and_then(|_| text.documents(files)) else { continue };
        let Cut { source, parts } = &*cut;
        for (part, kind) in found.filter_map(|(index, kind)| Some((parts.get(*index)?, kind))) {
            defined.insert(kind.clone());
            // Trees often hold the same CRD many times.
            if added.insert(source.slice(part.span).to_owned())
                && let Ok(document) = yaml::parse(&source.text, part)
            {
                extensions.add_crd(text.file, document.root());
            }
        }
    }
    defined
}

/// The extensions with every Namespace that the plan's files hold.
pub fn with_namespaces(extensions: &Extensions, plan: &Plan<'_>, files: &Files, settings: &Settings) -> Extensions {
    let listed = plan.jobs.iter().filter_map(|job| if let Task::File(path, _) = job.task { Some(path) } else { None });
    let mut paths: Vec<_> = listed.chain(plan.inputs.iter().copied()).collect();
    paths.sort();
    let is_worth_it = paths.len() > 8;
    let sources = parallel::map(paths, is_worth_it, settings.jobs, |path| {
        Some((files.id(path), files.read(path).ok().filter(|source| source.text.contains("Namespace"))?))
    });
    let mut extensions = extensions.clone();
    for (file, source) in sources.into_iter().flatten() {
        let parts = yaml::split(&source.text).into_iter().filter(|part| source.slice(part.span).contains("Namespace"));
        for document in parts.flat_map(|part| yaml::parse(&source.text, &part)) {
            if let Content::Objects { objects, .. } = schema::identify(file, document.root()) {
                let namespaces = objects.iter().filter(|it| (it.api_version, it.kind) == ("v1", "Namespace"));
                namespaces.for_each(|namespace| extensions.add_namespace(namespace.root));
            }
        }
    }
    extensions
}
