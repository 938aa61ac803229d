//! One kustomization at work on an assembly, and how it reads the files that it names.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    Assembly, Bases, Reach,
    bases::Context,
    locate::{Located, Wanted, locate},
};
use crate::{
    diagnostic::{Finding, Quoted},
    project::{
        Files,
        kustomize::{
            fault,
            spec::{Decoder, Kustomization, Manner, Text},
            tree::{Dialect, Document, Value, read, read_embedded},
        },
    },
    source::{FileId, Place},
};

/// Why a step was not taken.
#[derive(Clone, Debug)]
pub enum Blocked {
    Faults(Vec<Finding>),
    Gap(Place, String),
    Hung(Place, String),
}

pub type Attempt<T> = Result<T, Blocked>;

impl From<Finding> for Blocked {
    fn from(finding: Finding) -> Blocked {
        Blocked::Faults(vec![finding])
    }
}

impl From<Box<Finding>> for Blocked {
    fn from(finding: Box<Finding>) -> Blocked {
        Blocked::from(*finding)
    }
}

pub struct Job<'a> {
    pub files: &'a Files,
    pub bases: &'a Bases,
    pub kustomization: &'a Kustomization,
    pub(super) context: &'a Context,
    pub assembly: &'a mut Assembly,
}

impl Job<'_> {
    pub fn folder(&self) -> &Path {
        self.kustomization.folder()
    }

    /// Takes a step, and says whether it could. If not, the build goes on in doubt of what the step might have done.
    pub fn attempt(&mut self, reach: Reach, step: impl FnOnce(&mut Self) -> Attempt<()>) -> bool {
        step(self).map_err(|blocked| self.assembly.give_up(blocked, reach)).is_ok()
    }

    fn file(&mut self, written: &Text, wanted: Wanted) -> Attempt<PathBuf> {
        let (Located::File(path) | Located::Folder(path)) =
            locate(self.folder(), written, wanted, self.files, self.bases)?;
        Ok(path)
    }

    pub fn read(&mut self, written: &Text, dialect: Dialect) -> Attempt<Arc<[Document]>> {
        let path = self.file(written, Wanted::File)?;
        self.read_located(&path, written.place, dialect)
    }

    pub(super) fn read_located(&mut self, path: &Path, entry: Place, dialect: Dialect) -> Attempt<Arc<[Document]>> {
        let (documents, notes) = (self.bases.documents(path, entry, dialect, self.files), &mut self.assembly.notes);
        match &documents {
            Ok(all) => {
                notes.read.push(all.first().map_or_else(|| self.files.id(path), |first| first.extent.file));
                notes.lossy.extend(all.iter().find(|document| document.is_lossy).map(|document| document.extent.file));
            }
            Err(Blocked::Faults(_)) => notes.read.push(self.files.id(path)),
            Err(Blocked::Gap(..) | Blocked::Hung(..)) => {}
        }
        documents
    }

    /// The first document of a file that is no object.
    pub fn read_settings(&mut self, written: &Text) -> Attempt<Option<Value>> {
        Ok(self.read(written, Dialect::Settings)?.first().map(|document| document.root.clone()))
    }

    pub fn read_inline(&self, body: &Text, dialect: Dialect) -> Attempt<Arc<[Document]>> {
        let source = self.files.sources.get(body.place.file);
        Ok(read_embedded(body, body.place, source.slice(body.place.span), dialect)?.into())
    }

    pub fn read_bytes(&mut self, written: &Text) -> Attempt<(FileId, Vec<u8>)> {
        let path = self.file(written, Wanted::Data)?;
        let bytes = self.files.bytes(&path).map_err(|error| unreadable(written.place, &error))?;
        let file = self.files.id(&path);
        self.assembly.notes.read.push(file);
        Ok((file, bytes))
    }

    pub fn decode<T>(&self, manner: Manner, read: impl FnOnce(&Decoder) -> T) -> Attempt<T> {
        let decoder = Decoder::new(manner);
        let value = read(&decoder);
        if decoder.is_content() { Ok(value) } else { Err(Blocked::Faults(decoder.into_faults())) }
    }
}

fn unreadable(entry: Place, error: &std::io::Error) -> Finding {
    fault(entry, format!("this file cannot be read: {error}"))
}

/// A file that is no YAML until a template engine has run is a gap.
pub(super) fn parse(path: &Path, entry: Place, dialect: Dialect, files: &Files) -> Attempt<Arc<[Document]>> {
    let file = files.id(path);
    let source = files.sources.read(file).map_err(|error| unreadable(entry, &error))?;
    // An inline patch finds its lines in this text.
    if dialect == Dialect::Settings {
        files.sources.keep(file, source.clone());
    }
    read(&source.text, file, dialect).map(Arc::from).map_err(|finding| {
        let is_action =
            |line: &str| !line.trim_start().starts_with('#') && (line.contains("{{") || line.contains("{%"));
        let lines = [finding.place].into_iter().chain(finding.related.iter().map(|related| related.place));
        let mut lines =
            lines.map(|place| source.line_of(place.span.start)).flat_map(|line| [line.saturating_sub(1), line]);
        if lines.any(|line| is_action(source.slice(source.line(line)))) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            return Blocked::Gap(finding.place, format!("{} is a template", Quoted(&name)));
        }
        finding.into()
    })
}
