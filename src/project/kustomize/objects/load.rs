//! Finds the objects among the documents of a file.

use std::collections::VecDeque;

use super::Object;
use crate::project::kustomize::{
    Outcome, fault,
    tree::{Document, Shape, Value},
    types::Types,
};

/// The items of a list stand in for it. They come after the file's other objects.
pub fn objects_in(documents: &[Document], types: &Types) -> Vec<Outcome<Object>> {
    let mut pending: VecDeque<_> = documents.iter().map(|document| (&document.root, document.extent)).collect();
    let mut objects = Vec::with_capacity(pending.len());
    while let Some((root, extent)) = pending.pop_front() {
        match root.get("items").filter(|_| root.text_of("kind").ends_with("List")) {
            Some(items) => match items.expect(Shape::List) {
                Ok(()) => pending.extend(items.items().iter().map(|item| (item, extent))),
                Err(fault) => objects.push(Err(fault)),
            },
            None if root.is_vacant() => {}
            None => objects.push(check_identity(root).map(|()| Object::new(root.clone(), extent, types))),
        }
    }
    objects
}

pub fn check_identity(root: &Value) -> Outcome<()> {
    let (kind, metadata) = (root.text_of("kind"), root.get("metadata"));
    let finding = if root.shape() != Shape::Map {
        fault(root.place, format!("Kustomize needs an object here, but this is {}", root.shape().noun()))
    } else if kind.is_empty() {
        fault(root.place, "Kustomize needs a `kind` in every resource and strategic merge patch")
    } else if metadata.is_none_or(|it| it.text_of("name").is_empty()) && !kind.ends_with("List") {
        let message = "Kustomize needs a `metadata.name` in every resource and strategic merge patch";
        fault(metadata.unwrap_or(root).place, message)
    } else {
        return Ok(());
    };
    Err(finding.into())
}
