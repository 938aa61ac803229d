//! The summary's account of what was checked, and what was not and why.

use rustc_hash::FxHashSet;

use super::{analysis::Analysis, reading::reported, relate::Relations};
use crate::{
    diagnostic::GapKind,
    findings::{Doubt, Skip, Summary},
    project::{Build, Treatment, Unit},
};

pub fn tally(analysis: &Analysis, relations: &mut Relations) -> Summary {
    let sources = analysis.sources();
    let mut summary = Summary { skips: analysis.discovered.skips.clone(), ..Summary::default() };
    summary.gaps.extend(analysis.gaps().filter(|gap| gap.kind != GapKind::Invalid).cloned());
    let (mut manifests, mut counted) = (FxHashSet::default(), FxHashSet::default());
    let mut plain_manifests = 0;
    for (at, unit, reading) in reported(&analysis.units) {
        let is_file = matches!(unit, Unit::File { .. });
        manifests.extend(reading.covered.iter().copied());
        summary.rendered += usize::from(reading.build == Build::Done);
        for (index, checked) in reading.texts.iter().enumerate() {
            let (text, verdicts) = (&checked.text, relations.verdicts((at, index), checked));
            if !checked.is_manifest(verdicts.clone()) {
                let has_gap = || reading.gaps.iter().any(|gap| *gap.path == *sources.path(text.written));
                if (is_file || matches!(text.treatment, Treatment::Template)) && !has_gap() {
                    let reason = verdicts.clone().find_map(|it| it.other).unwrap_or(unexplained(&text.treatment));
                    summary.skips.push(Skip::new(sources.path(text.written).to_path_buf(), reason));
                }
                continue;
            }
            let is_built = text.map.is_some() && text.file == text.written;
            plain_manifests += usize::from(is_file);
            manifests.extend((!is_file && !is_built).then_some(text.written));
            // A file that several overlays share counts once, unless each of them builds it.
            if matches!(text.treatment, Treatment::Input) || !is_file && !counted.insert(text.written) {
                continue;
            }
            for verdict in verdicts {
                summary.checked += verdict.checked;
                summary.placeholders += verdict.placeholders;
                for kind in &verdict.without_schema {
                    *summary.without_schema.entry(kind.clone()).or_default() += 1;
                }
            }
        }
    }
    let mut idle: Vec<_> =
        reported(&analysis.units).flat_map(|(.., it)| &it.idle).filter(|it| !manifests.contains(it)).collect();
    idle.sort_unstable();
    idle.dedup();
    let reason = "a template that none of the values that were tried switch on";
    summary.skips.extend(idle.into_iter().map(|file| Skip::new(sources.path(*file).to_path_buf(), reason)));
    summary.files = plain_manifests + manifests.len();

    analysis.relocate(relations.doubts.iter_mut().map(|doubt| &mut doubt.place));
    summary.doubts.extend(relations.doubts.drain(..).map(|doubt| Doubt {
        path: sources.path(doubt.place.file).to_path_buf(),
        line: sources.get(doubt.place.file).line_of(doubt.place.span.start),
        reason: doubt.message,
    }));
    summary
}

fn unexplained(treatment: &Treatment) -> &'static str {
    match treatment {
        Treatment::Template => "a template whose own text shows no manifest",
        _ => "not a Kubernetes manifest",
    }
}
