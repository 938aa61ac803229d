//! Compares what two texts mean: the values that kubectl reads from them, with aliases and merges applied.

use crate::yaml::{self, Document, Kind, Node};

/// A value that is added, removed or replaced.
#[derive(Clone, Copy)]
pub struct Difference<'d> {
    /// `None` if it is removed.
    pub after: Option<Node<'d>>,
    /// The new value, or else the removed one.
    pub node: Node<'d>,
}

/// The documents that are not empty. `None` if one does not parse.
pub fn documents(text: &str) -> Option<Vec<Document<'_>>> {
    yaml::documents(text).filter(|it| !it.as_ref().is_ok_and(|it| it.root().is_null())).map(Result::ok).collect()
}

/// The outermost values that differ. A list whose length changes counts as one.
pub fn differences<'d>(before: Node<'d>, after: Node<'d>) -> Vec<Difference<'d>> {
    let mut found = Vec::new();
    compare(before, after, &mut found);
    found
}

fn compare<'d>(before: Node<'d>, after: Node<'d>, found: &mut Vec<Difference<'d>>) {
    match (before.kind(), after.kind()) {
        (Kind::Map, Kind::Map) => {
            for old in before.children() {
                match after.get(old.key()) {
                    Some(new) => compare(old, new, found),
                    None => found.push(Difference { after: None, node: old }),
                }
            }
            let added = after.children().filter(|new| before.get(new.key()).is_none());
            found.extend(added.map(|new| Difference { after: Some(new), node: new }));
        }
        (Kind::List, Kind::List) if before.len() == after.len() => {
            before.children().zip(after.children()).for_each(|(old, new)| compare(old, new, found));
        }
        _ if before.same_value(after) => {}
        _ => found.push(Difference { after: Some(after), node: after }),
    }
}

/// `spec.ports[].name` for `spec.ports[0].name`: a patch may move an item of a list.
pub fn without_indices(path: &str) -> String {
    let mut steps = path.split('[');
    let first = steps.next().unwrap_or_default().to_owned();
    steps.fold(first, |path, step| path + "[" + step.trim_start_matches(|c: char| c.is_ascii_digit()))
}
