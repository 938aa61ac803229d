//! A label that Kustomize adds to several fields of an object is one value there: to set it in one sets it in all.
//!
//! That is why an overlay that changes such a label in `metadata` changes the selector too.

use super::{Data, Edited, Value};

/// 0 for a value of its own. The top bit says that it was set since the others were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Link(u16);

const CHANGED: u16 = 1 << 15;

impl Link {
    /// `number` tells the links of one object apart.
    pub fn new(number: usize) -> Link {
        Link(u16::try_from(number + 1).ok().filter(|number| *number < CHANGED).unwrap_or(0))
    }

    pub fn changed(self) -> Link {
        if self.0 == 0 { self } else { Link(self.0 | CHANGED) }
    }
}

impl Value {
    /// Copies each linked value that was set to the others of its link. Of two, the later counts.
    pub fn follow_links(&mut self) {
        let mut changed = Vec::new();
        self.find_changed(&mut changed);
        if let Some(new) = (!changed.is_empty()).then(|| self.with_linked(&changed)).flatten() {
            *self = new;
        }
    }

    fn find_changed(&self, changed: &mut Vec<Value>) {
        if self.link.0 & CHANGED != 0 {
            changed.push(Value { link: Link(self.link.0 & !CHANGED), ..self.clone() });
        }
        self.children().for_each(|(_, child)| child.find_changed(changed));
    }

    fn with_linked(&self, changed: &[Value]) -> Edited {
        match self.data {
            Data::Scalar(..) => changed.iter().rfind(|new| new.link.0 == self.link.0 & !CHANGED).cloned(),
            _ => self.with_children(|_, child| Ok(child.with_linked(changed))).ok()?,
        }
    }
}
