//! Tells two deliveries that would be equal.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::{
    project::kustomize::tree::Value,
    source::{FileId, Place},
};

/// Sums up all that a delivery is made from but its files.
#[derive(Default)]
pub struct Key {
    hasher: DefaultHasher,
    /// The files that the values are written in.
    pub files: Vec<FileId>,
}

impl Key {
    pub fn add(&mut self, part: impl Hash) {
        part.hash(&mut self.hasher);
    }

    pub fn add_place(&mut self, place: Place) {
        self.add(place);
        if !self.files.contains(&place.file) {
            self.files.push(place.file);
        }
    }

    pub fn add_value(&mut self, value: &Value) {
        self.add((value.spelling(), value.tag().map(|tag| tag as u8), value.children().count()));
        self.add_place(value.place);
        value.entries().iter().for_each(|entry| self.add((&entry.key, entry.key_place)));
        value.children().for_each(|(_, child)| self.add_value(child));
    }

    pub fn finish(&self) -> u64 {
        self.hasher.finish()
    }
}
