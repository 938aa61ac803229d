//! The bundled catalogue: what is known of popular custom kinds, for when no CRD is at hand.
//!
//! A group is unpacked when it first appears, and a shape is parsed when a value first needs it.

mod format;
mod names;
mod walk;

use std::{io::Read, sync::OnceLock};

use flate2::read::DeflateDecoder;
use format::{Entry, FORMAT, Index};

use super::{Context, Object};
use crate::diagnostic::{Quoted, Rule, Safety};

type Shape = format::Shape<usize>;

/// Each group's name and deflated file, sorted by name. `build.rs` makes the list from `groups/`.
const PACKED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/catalogue/groups.rs"));

struct Group {
    kinds: Vec<Entry>,
    shapes: Vec<(Box<str>, OnceLock<Shape>)>,
}

impl Group {
    fn named(name: &str) -> Option<&'static Group> {
        static UNPACKED: [OnceLock<Option<Group>>; PACKED.len()] = [const { OnceLock::new() }; PACKED.len()];
        let at = PACKED.binary_search_by_key(&name, |(name, _)| name).ok()?;
        UNPACKED[at].get_or_init(|| Group::unpack(PACKED[at].1)).as_ref()
    }

    fn unpack(packed: &[u8]) -> Option<Group> {
        let mut text = String::new();
        DeflateDecoder::new(packed).read_to_string(&mut text).ok()?;
        let mut lines = text.lines();
        let index = serde_json::from_str::<Index>(lines.next()?).ok().filter(|index| index.format == FORMAT)?;
        Some(Group { kinds: index.kinds, shapes: lines.map(|line| (line.into(), OnceLock::new())).collect() })
    }

    fn entry(&self, object: &Object<'_>) -> Option<&Entry> {
        let (_, version) = object.api_version.split_once('/')?;
        self.kinds.iter().find(|entry| entry.kind == object.kind && entry.version == version)
    }

    /// A test shows that every line parses, and names only lines that exist.
    fn shape(&self, position: usize) -> &Shape {
        let (line, parsed) = &self.shapes[position];
        parsed.get_or_init(|| serde_json::from_str(line).unwrap_or_default())
    }
}

/// Whether it has this version of the object's kind.
pub fn has(object: &Object<'_>) -> bool {
    Group::named(object.group()).is_some_and(|group| group.entry(object).is_some())
}

pub fn kinds(group: &str) -> impl Iterator<Item = &'static str> {
    Group::named(group).into_iter().flat_map(|group| &group.kinds).map(|entry| entry.kind.as_str())
}

/// Checks all of an object but its metadata. False if the catalogue lacks this version of its kind.
pub fn check(object: &Object<'_>, cx: &mut Context<'_>) -> bool {
    let Some(group) = Group::named(object.group()) else { return false };
    let entry = group.entry(object);
    match entry {
        Some(entry) => walk::check(object, group, entry, cx),
        None => report_misspelt_kind(object, group, cx),
    }
    entry.is_some()
}

/// Any other kind or version may be of a release that the catalogue lacks.
fn report_misspelt_kind(object: &Object<'_>, group: &Group, cx: &mut Context<'_>) {
    // An `X` in front marks a kind as experimental.
    let is_real =
        group.kinds.iter().any(|entry| entry.kind.trim_start_matches('X') == object.kind.trim_start_matches('X'));
    let meant = group.kinds.iter().find(|entry| names::is_slip(object.kind, &entry.kind));
    if let Some(Entry { kind, source, .. }) = meant.filter(|_| !is_real) {
        let message = format!("there is no kind {} in `{}`{}", Quoted(object.kind), object.group(), basis(source));
        cx.report(Rule::CatalogueMismatch, object.field().get("kind"), message)
            .help(format!("did you mean `{kind}`?"))
            .fix_value(Safety::Unsafe, kind);
    }
}

/// Ends each message, so that a reader who runs another release can judge it.
fn basis(source: &str) -> String {
    format!(" (bundled schema: {source})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_group_unpacks_and_every_shape_parses() {
        assert!(PACKED.len() > 40);
        for (name, _) in PACKED {
            let group = Group::named(name).unwrap();
            assert!(group.kinds.iter().all(|entry| entry.shape < group.shapes.len()), "{name}");
            for (position, (line, _)) in group.shapes.iter().enumerate() {
                let shape: Shape = serde_json::from_str(line).unwrap();
                let mut inner = shape.fields.values().chain(&shape.items).chain(&shape.values);
                assert!(inner.all(|inner| *inner < position), "{name}: {line}");
            }
        }
    }
}
