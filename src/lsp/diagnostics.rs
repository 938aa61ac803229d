//! Findings as the protocol's diagnostics.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use gen_lsp_types::{
    Code, CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Message, Position,
    Range, Uri,
};
use rustc_hash::FxHashMap;

use super::{document::Document, position};
use crate::{
    config::{Failure, Settings},
    diagnostic::{Finding, Related, Rule, Severity},
    engine::Outcome,
    report::snippet::Snippets,
    source,
};

/// The findings of a run that sit in, or point to, `document`, which reports know by the absolute path `name`.
pub fn of_document(
    (uri, document): (&Uri, &Document),
    name: &Path,
    outcome: &Outcome,
    settings: &Settings,
    pages: &mut Pages,
) -> Vec<(Option<Finding>, Diagnostic)> {
    let path_of = |file| settings.absolute(&outcome.sources.path(file));
    let snippets = Snippets::new(&outcome.sources, false);
    let mut convert = |finding: &Finding| {
        let here = Location { uri: uri.clone(), range: document.range(finding.place.span) };
        let scrub = |text: &str| snippets.scrub(finding, text);
        let related = |other: &Related| {
            let (path, source) = (path_of(other.place.file), outcome.sources.get(other.place.file));
            let (location, message) = match position::uri(&path) {
                _ if path == name => {
                    (Location { range: document.range(other.place.span), ..here.clone() }, scrub(&other.message))
                }
                Some(uri) if path.is_file() => {
                    (Location { uri, range: position::range(&source, other.place.span) }, scrub(&other.message))
                }
                // Rendered text has no file to jump to.
                _ => (here.clone(), format!("{}\n{}", scrub(&other.message), snippets.draw(&[(other.place, None)]))),
            };
            DiagnosticRelatedInformation { location, message }
        };
        Diagnostic {
            code: Some(Code::String(finding.id().into_owned())),
            code_description: pages.link(finding.rule).map(|href| CodeDescription { href }),
            related_information: Some(finding.related.iter().map(related).collect()),
            ..diagnostic(here.range, finding.severity, &scrub(&finding.message), finding.help.as_deref().map(scrub))
        }
    };
    let show = |finding: &Finding| {
        if path_of(finding.place.file) == name {
            return Some((Some(finding.clone()), convert(finding)));
        }
        let here = finding.related.iter().find(|other| path_of(other.place.file) == name)?;
        Some((None, convert(&mirrored(finding, here, &settings.shown(&path_of(finding.place.file))))))
    };
    outcome.findings.iter().filter_map(show).collect()
}

/// A mistake between two files, as seen from the side that is only related to it.
fn mirrored(finding: &Finding, here: &Related, other_file: &Path) -> Finding {
    Finding {
        place: here.place,
        message: format!("in {}, {}", other_file.display(), finding.message),
        related: vec![Related { place: finding.place, message: "the finding is here".into() }, here.clone()],
        ..finding.clone()
    }
}

/// Stands at the top of a document that cannot be checked, or in the config at the fault itself.
pub fn of_failure(document: &Document, failure: &Failure) -> Diagnostic {
    let point = |at: source::Position| Position { line: at.line as u32 - 1, character: at.column as u32 - 1 };
    let cause = failure.location.as_ref().and_then(|at| {
        let path = crate::config::paths::join(&env::current_dir().ok()?, &at.path);
        let location =
            Location { uri: position::uri(&path)?, range: Range { start: point(at.start), end: point(at.end) } };
        Some((path, location))
    });
    match cause {
        Some((path, location)) if document.path.as_ref() == Some(&path) => {
            diagnostic(location.range, Severity::Error, &failure.message, failure.help.clone())
        }
        _ => {
            let related =
                |(_, location)| vec![DiagnosticRelatedInformation { location, message: failure.message.clone() }];
            let (top, message) =
                (document.range(document.source.line(1)), format!("this file was not checked: {failure}"));
            Diagnostic {
                related_information: cause.map(related),
                ..diagnostic(top, Severity::Error, &message, failure.help.clone())
            }
        }
    }
}

fn diagnostic(range: Range, severity: Severity, message: &str, help: Option<String>) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        }),
        code: None,
        code_description: None,
        source: Some("kubevet".into()),
        message: Message::String(help.map_or_else(|| message.to_owned(), |help| format!("{message}\nhelp: {help}"))),
        tags: None,
        related_information: None,
        data: None,
    }
}

/// Rule pages, copied to the user's cache folder when first linked to, so that the links work offline.
#[derive(Default)]
pub struct Pages(FxHashMap<Rule, Option<Uri>>);

impl Pages {
    fn link(&mut self, rule: Rule) -> Option<Uri> {
        let copy = || {
            let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"]
                .into_iter()
                .filter_map(env::var_os)
                .map(PathBuf::from)
                .find(|it| it.is_absolute());
            let cache = named.or_else(|| Some(env::home_dir()?.join(".cache")))?;
            let folder = cache.join("kubevet").join(env!("CARGO_PKG_VERSION"));
            let path = folder.join(format!("{}.md", rule.id()));
            fs::create_dir_all(&folder).and_then(|()| fs::write(&path, rule.page())).ok()?;
            position::uri(&path)
        };
        self.0.entry(rule).or_insert_with(copy).clone()
    }
}
