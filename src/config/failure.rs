//! Why a run could not start or finish.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{
    diagnostic::Finding,
    source::{Position, Source, Sources, Span},
};

/// The texts may hold users' text, which whoever prints them escapes.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub message: String,
    pub help: Option<String>,
    pub location: Option<Box<Location>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    pub path: PathBuf,
    pub start: Position,
    pub end: Position,
}

impl Failure {
    pub fn new(message: impl Into<String>) -> Failure {
        Failure { message: message.into(), help: None, location: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> Failure {
        Failure { help: Some(help.into()), ..self }
    }

    pub fn at(self, path: &Path, source: &Source, span: Span) -> Failure {
        let location =
            Location { path: path.into(), start: source.position(span.start), end: source.position(span.end) };
        Failure { location: Some(Box::new(location)), ..self }
    }

    /// A finding that stops the run, at its place.
    pub fn from_finding(finding: Finding, sources: &Sources) -> Failure {
        let file = finding.place.file;
        let failure = Failure { message: finding.message, help: finding.help, location: None };
        failure.at(&sources.path(file), &sources.get(file), finding.place.span)
    }
}

/// `path:line:column: message`, without the help.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.location {
            write!(f, "{}:{}:{}: ", at.path.display(), at.start.line, at.start.column)?;
        }
        f.write_str(&self.message)
    }
}
