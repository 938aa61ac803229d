//! The faults that a check has passed over, since a deployment may not come to them.

use crate::{source::Place, template::trace::Origin};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Excuse {
    /// A call of `fail`.
    Fail(Option<Place>),
    /// `required` was given this empty value.
    Required(Origin),
    /// A stand-in has a shape that its use does not take.
    Misfit,
}

#[derive(Default)]
pub struct Excuses {
    all: Vec<Excuse>,
    first_fail: Option<usize>,
}

impl Excuses {
    pub fn all(&self) -> &[Excuse] {
        &self.all
    }

    pub fn push(&mut self, excuse: Excuse) {
        self.first_fail = self.first_fail.or(matches!(excuse, Excuse::Fail(_)).then_some(self.all.len()));
        self.all.push(excuse);
    }

    pub fn truncate(&mut self, count: usize) {
        self.all.truncate(count);
        self.first_fail = self.first_fail.filter(|at| *at < count);
    }

    /// Then Helm may not get this far.
    pub fn has_fail(&self) -> bool {
        self.first_fail.is_some()
    }
}
