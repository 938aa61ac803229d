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
    let signs = [
        "node kind",
        "visit traversal",
        "missing metadata.name",
        "missing kind",
        "missing Resource metadata",
        "merge key",
        "yaml: ",
    ];
    failure.place.span.is_empty() || signs.iter().any(|sign| failure.message.contains(sign))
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
    let shown = shorten(cause, overlay, files);
    if let Some((entry, inside)) = failed_patch(cause, assembly) {
        return if entry.file == inside.file {
            finding(inside, &shown)
        } else {
            finding(entry, &shown).with_related(inside, "in this patch")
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
    finding(mentioned.or(top.map(|top| top.place())).unwrap_or(start), &shown)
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

/// Leaves out the wrappers around the cause, and any dump of an object, which may be a Secret.
fn shorten(cause: &str, overlay: &Overlay, files: &Files) -> String {
    let mut cause = cause;
    let wrappers =
        ["Error: ", "error: ", "accumulating resources: ", "accumulating components: ", "accumulation err='"];
    while let Some(rest) = wrappers.iter().find_map(|wrapper| cause.strip_prefix(wrapper)) {
        cause = rest;
    }
    let tails = ["': must build at directory", " in object ", ": node contents", " from [", ": literal sources", "; "];
    let end = tails.iter().filter_map(|tail| cause.find(tail)).min().unwrap_or(cause.len());
    let mut shown = cause[..end].to_owned();
    for folder in overlay.kustomizations.keys().rev() {
        shown = shown.replace(&*folder.to_string_lossy(), &files.shown(folder).to_string_lossy());
    }
    format!("{shown:.300}")
}
