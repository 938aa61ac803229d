//! Runs Kustomize on an overlay, and puts a failure on the entry that caused it.

use std::{process::Command, time::Duration};

use super::{
    Overlay,
    assembly::{Assembly, metadata},
};
use crate::{
    diagnostic::{Finding, Rule},
    project::{Files, Rendering, process},
    source::{Place, Span},
    yaml::Oddity,
};

const MALFORMED: &str = "an object or a patch is malformed";

/// The caller has made sure that the overlay has no [obstacle](Overlay::obstacle).
pub fn build(overlay: &Overlay, files: &Files, timeout: Duration) -> Rendering {
    let programs = [("kustomize", "build"), ("kubectl", "kustomize")];
    let Some((name, program, action)) = programs.iter().find_map(|&(name, it)| Some((name, process::find(name)?, it)))
    else {
        return Rendering::Unavailable("neither `kustomize` nor `kubectl` is installed".into());
    };
    let mut command = Command::new(program);
    // The folder is absolute, so it is taken neither for a flag nor for a repository to clone.
    command.args([action, "--load-restrictor", "LoadRestrictionsNone"]).arg(&overlay.folder);
    command.env("GIT_ALLOW_PROTOCOL", "none").env("KUBERC", "off");
    match process::run(name, &mut command, timeout) {
        Ok(output) if output.succeeded => Rendering::Done(output.stdout),
        Ok(output) => {
            Rendering::Failed(Assembly::with(overlay, files, |it| explain(&output.stderr, overlay, it, files)).into())
        }
        Err(rendering) => *rendering,
    }
}

/// Whether the failure is of the sort that a malformed object causes, which a check of the files says better.
pub fn may_follow_from_a_fault(failure: &Finding) -> bool {
    failure.place.span.is_empty() || failure.message.ends_with(MALFORMED)
}

fn explain(stderr: &str, overlay: &Overlay, assembly: &Assembly<'_>, files: &Files) -> Finding {
    let lines = || stderr.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let error = lines()
        .find(|line| line.to_ascii_lowercase().starts_with("error"))
        .or(lines().next())
        .unwrap_or("it gave no reason");
    // The message names each folder on the way down, and then the cause.
    let innermost = error.rsplit_once(" path '").and_then(|(_, rest)| rest.split_once("': "));
    let named = innermost.and_then(|(path, _)| {
        overlay.kustomizations.iter().find(|(folder, _)| folder.canonicalize().is_ok_and(|it| it.as_os_str() == path))
    });
    let cause = innermost.filter(|_| named.is_some()).map_or(error, |(_, cause)| cause);
    let kustomization = named.map_or(overlay.top(), |(_, kustomization)| kustomization);
    let finding =
        |place, cause: &str| Finding::new(Rule::RenderFailed, place, format!("Kustomize cannot build this: {cause}"));

    if stderr.contains("already defined at line") {
        let mut roots = overlay.inputs.keys().flat_map(|path| assembly.roots(files.id(path), None));
        let repeated = roots.find_map(|root| {
            root.node.document().oddities.iter().find_map(|oddity| match *oddity {
                Oddity::DuplicateKey { first, last } => Some([first, last].map(|span| Place { file: root.file, span })),
                _ => None,
            })
        });
        if let Some([first, last]) = repeated {
            return finding(last, "a key is set twice")
                .with_related(first, "it is set here first")
                .with_help("keep one");
        }
    }
    let shown = in_own_words(cause);
    if let Some((entry, inside)) = failed_patch(cause, assembly) {
        return if entry.file == inside.file {
            finding(inside, shown)
        } else {
            finding(entry, shown).with_related(inside, "in this patch")
        };
    }
    let top = assembly.roots(kustomization.file, None).next();
    let mentioned = top.and_then(|top| {
        let is_quoted =
            |text: &str| !text.is_empty() && ['\'', '"'].iter().any(|it| cause.contains(&format!("{it}{text}{it}")));
        let by_value = top.node.descendants().filter(|node| is_quoted(node.text())).last().map(|it| top.at(it).place());
        by_value.or_else(|| top.node.descendants().find(|node| is_quoted(node.key())).map(|it| top.at(it).key_place()))
    });
    let start = Place { file: kustomization.file, span: Span::default() };
    finding(mentioned.or(top.map(|top| top.place())).unwrap_or(start), shown)
}

/// The entry of the patch that the message is about, and the place inside the patch.
fn failed_patch(cause: &str, assembly: &Assembly<'_>) -> Option<(Place, Place)> {
    let words: Vec<&str> = cause.split([' ', '"']).map(|word| word.trim_end_matches([':', ';', ','])).collect();
    assembly.patches.iter().rev().find_map(|patch| {
        let root = patch.root.node;
        let operation = root.children().filter_map(|it| it.get("path")).find(|path| words.contains(&path.text()));
        let is_named = |word: &&str| {
            let (kind, name) = word.split_once('/').unwrap_or_default();
            kind.split('.').next() == root.get_str("kind")
                && name.rsplit_once('.').map(|it| it.0) == metadata(root, "name")
        };
        let name = root
            .get("metadata")
            .and_then(|it| it.get("name"))
            .filter(|_| cause.contains("patch") && words.iter().any(is_named));
        Some((patch.entry.place(), patch.root.at(operation.or(name)?).place()))
    })
}

/// Kustomize's message quotes objects, literals and lines of env files, so none of it is passed on.
fn in_own_words(cause: &str) -> &'static str {
    let causes: [(&[&str], &str); 10] = [
        (&["cycle detected"], "the kustomizations include each other in a cycle"),
        (&["already registered id"], "an object is included twice"),
        (&["literal source", "env source", "file source"], "a generator's entry is malformed, or repeats a key"),
        (&["illegally repeats the key"], "a generator repeats a key"),
        (&["cannot merge or replace", "must be merge or replace"], "a generator's `behavior` does not fit what exists"),
        (&["no matches for", "no resource matches", "find unique target"], "a patch matches no one object"),
        (&["operation does not apply", "testing value"], "an operation of a patch does not fit its object"),
        (&["unknown field"], "a kustomization has an unknown field"),
        (&["node kind", "visit traversal", "merge key", "yaml: "], MALFORMED),
        (&["missing metadata.name", "missing kind", "missing Resource metadata"], MALFORMED),
    ];
    let known = causes.iter().find(|(signs, _)| signs.iter().any(|sign| cause.contains(sign)));
    known.map_or("`kustomize build` gives the reason, which may quote a credential", |(_, words)| words)
}
