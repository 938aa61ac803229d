//! Reads the fields of a Flux or Argo CD object. One of the wrong type reads as absent: its schema reports it.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use crate::{
    diagnostic::Finding,
    project::{
        Files,
        kustomize::{
            is_kustomization,
            spec::Text,
            tree::{Dialect, Entry, Shape, Value, read_embedded},
        },
        placeholder::{self, Syntax},
    },
    schema::KindDef,
    source::{Place, Span, paths},
};

/// Each takes a path with dots.
pub trait Fields {
    fn str_at(&self, path: &str) -> &str;
    /// An absent one has the place of the nearest map on its way.
    fn text_at(&self, path: &str) -> Text;
    fn items_at(&self, path: &str) -> &[Value];
    fn entries_at(&self, path: &str) -> &[Entry];
    fn is_on(&self, path: &str) -> bool;
}

impl Fields for Value {
    fn str_at(&self, path: &str) -> &str {
        self.at(path).map_or("", Value::text)
    }

    fn text_at(&self, path: &str) -> Text {
        let way = path.split('.').scan(self, |value, key| value.get(key).inspect(|inner| *value = inner));
        Text { text: self.str_at(path).into(), place: way.last().unwrap_or(self).place }
    }

    fn items_at(&self, path: &str) -> &[Value] {
        self.at(path).map_or(&[], Value::items)
    }

    fn entries_at(&self, path: &str) -> &[Entry] {
        self.at(path).map_or(&[], Value::entries)
    }

    fn is_on(&self, path: &str) -> bool {
        self.str_at(path).eq_ignore_ascii_case("true")
    }
}

pub fn text_of(value: &Value) -> Text {
    Text { text: value.text().into(), place: value.place }
}

pub fn is_known(text: &str) -> bool {
    !placeholder::is_in(text, Syntax::Any)
}

/// The first that is not empty.
pub fn either<'t>(first: &'t str, second: &'t str) -> &'t str {
    if first.is_empty() { second } else { first }
}

/// A path from the top of a repository. No `..` or `/` leads above that.
pub fn below(top: &Path, path: &str) -> PathBuf {
    let rooted = paths::join(Path::new("/"), path);
    paths::join(top, rooted.strip_prefix("/").unwrap_or(Path::new("")))
}

/// Where a string's text is written. For a generator's entry, that is the whole file that it names.
fn written_at(value: &Value, files: &Files) -> Place {
    let owner = files.path(value.place.file);
    let named = || {
        let source = files.sources.get(value.place.file);
        let entry = source.slice(value.place.span).trim_matches(['"', '\'']);
        let path = paths::join(owner.parent()?, entry.split_once('=').map_or(entry, |(_, path)| path));
        let file = files.is_file(&path).then(|| files.id(&path))?;
        Some(Place { file, span: Span::new(0, files.sources.get(file).text.len()) })
    };
    is_kustomization(&owner).then(named).flatten().unwrap_or(value.place)
}

/// Where a part of a string is written.
pub fn locate(string: &Value, range: &Range<usize>, files: &Files) -> Place {
    let (whole, text) = (written_at(string, files), string.text());
    let (source, part) = (files.sources.get(whole.file), &text[range.clone()]);
    let found = source.slice(whole.span).match_indices(part).nth(text[..range.start].matches(part).count());
    let start = found.map(|(at, _)| whole.span.start as usize + at);
    start.map_or(string.place, |start| Place { span: Span::new(start, start + part.len()), ..whole })
}

/// The documents of YAML `text` that `holder` stands for, as Helm reads them.
pub fn embedded(text: &str, holder: &Value, files: &Files) -> Result<Vec<Value>, Box<Finding>> {
    let place = written_at(holder, files);
    let documents = read_embedded(text, place, files.sources.get(place.file).slice(place.span), Dialect::Settings)?;
    Ok(documents.into_iter().map(|document| document.root).collect())
}

/// Maps merge, and anything else is replaced.
pub fn lay_over(lower: &mut Value, upper: &Value) {
    if lower.shape() != Shape::Map || upper.shape() != Shape::Map {
        return *lower = upper.clone();
    }
    for entry in upper.entries() {
        let mut value = lower.get(&entry.key).unwrap_or(&entry.value).clone();
        if lower.get(&entry.key).is_some() {
            lay_over(&mut value, &entry.value);
        }
        lower.insert(Entry { value, ..entry.clone() });
    }
}

pub fn map_of<'k>(entries: impl IntoIterator<Item = (&'k str, Value)>, place: Place) -> Value {
    let mut map = Value::empty(Shape::Map, place);
    entries.into_iter().for_each(|(key, value)| map.insert(Entry::new(key, value.place, value)));
    map
}

/// `None` for a custom kind.
pub fn is_namespaced(object: &Value) -> Option<bool> {
    KindDef::find(object.text_of("apiVersion"), object.text_of("kind")).map(KindDef::is_namespaced)
}
