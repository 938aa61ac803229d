//! One kustomization at work on an assembly, and how it reads the files that it names.

mod assembly;
mod bases;
mod blocked;
mod folders;
mod layer;
mod locate;
mod memo;
mod parse;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

pub use assembly::{Aim, Assembly, Gap, Notes, Reach, RenderedChart};
pub use bases::{Bases, Context};
pub use blocked::{Attempt, Blocked};
pub use layer::{Inclusion, Layer};
pub use locate::{Located, Wanted, locate, similar_name};
pub use memo::Memo;
use parse::unreadable;

use crate::{
    project::{
        Files,
        kustomize::{
            spec::{Decoder, Kustomization, Manner, Text},
            tree::{Dialect, Document, Value, read_embedded},
        },
    },
    source::{FileId, Place},
};

pub struct Builder<'a> {
    pub files: &'a Files,
    pub bases: &'a Bases,
    pub kustomization: &'a Kustomization,
    pub context: &'a Context,
    pub assembly: &'a mut Assembly,
}

impl Builder<'_> {
    pub fn folder(&self) -> &Path {
        self.kustomization.folder()
    }

    /// Takes a step, and says whether it could. If not, the build goes on in doubt of what the step might have done.
    pub fn attempt(&mut self, reach: Reach, step: impl FnOnce(&mut Self) -> Attempt<()>) -> bool {
        step(self).map_err(|blocked| self.assembly.give_up(blocked, reach)).is_ok()
    }

    pub fn file(&mut self, written: &Text, wanted: Wanted) -> Attempt<PathBuf> {
        let (Located::File(path) | Located::Folder(path)) =
            locate(self.folder(), written, wanted, self.files, &self.bases.folders)?;
        Ok(path)
    }

    pub fn read(&mut self, written: &Text, dialect: Dialect) -> Attempt<Arc<[Document]>> {
        let path = self.file(written, Wanted::File)?;
        self.read_located(&path, written.place, dialect)
    }

    pub fn read_located(&mut self, path: &Path, entry: Place, dialect: Dialect) -> Attempt<Arc<[Document]>> {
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
