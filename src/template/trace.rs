//! Where a value came from, and how far it can be trusted.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::source::Place;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u8);

impl Traits {
    pub const NONE: Traits = Traits(0);
    /// Other values could change it.
    pub const VALUES: Traits = Traits(1);
    /// It is made from a value that is empty, and that the user may yet supply.
    pub const UNSET: Traits = Traits(2);
    /// It is one of many that a deployment may get, such as with a made-up release name.
    pub const ASSUMED: Traits = Traits(4);
    /// It is random, or comes from the cluster or the clock.
    pub const UNKNOWN: Traits = Traits(8);
    /// It is made up to try a branch with.
    pub const STAND_IN: Traits = Traits(16);
    /// It is a number that does not print as it was written.
    pub const RESPELT: Traits = Traits(32);
    /// It is a key of the top of the data, which was asked of another value.
    pub const ASTRAY: Traits = Traits(64);

    /// A fault in such a value says nothing about a real deployment.
    pub const DOUBTFUL: Traits = Traits(2 | 4 | 8 | 16);

    pub fn has_any(self, others: Traits) -> bool {
        self.0 & others.0 != 0
    }

    pub fn without(self, others: Traits) -> Traits {
        Traits(self.0 & !others.0)
    }

    /// What a choice passes on to the value that it picks.
    pub fn as_choice(self) -> Traits {
        let is_guess = self.has_any(Traits::ASSUMED | Traits::UNKNOWN);
        self & Traits::VALUES | if is_guess { Traits::ASSUMED } else { Traits::NONE }
    }
}

impl BitOr for Traits {
    type Output = Traits;

    fn bitor(self, other: Traits) -> Traits {
        Traits(self.0 | other.0)
    }
}

impl BitAnd for Traits {
    type Output = Traits;

    fn bitand(self, other: Traits) -> Traits {
        Traits(self.0 & other.0)
    }
}

impl BitOrAssign for Traits {
    fn bitor_assign(&mut self, other: Traits) {
        self.0 |= other.0;
    }
}

/// A key into [`Origins`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Origin = Origin(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    pub origin: Origin,
    pub traits: Traits,
}

impl Trace {
    pub const NONE: Trace = Trace::of(Traits::NONE);

    pub const fn of(traits: Traits) -> Trace {
        Trace { origin: Origin::NONE, traits }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Its place in the values is not known yet, or it was overridden.
    #[default]
    Loose,
    Top,
    Key(SmolStr),
    Index(usize),
}

/// One of the values that a template is given.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub parent: Origin,
    pub step: Step,
    /// Both are `None` for a value that a template asks for and no file has.
    pub place: Option<Place>,
    pub key_place: Option<Place>,
    /// A template has asked for it by its key.
    pub is_read: bool,
    /// A template has printed it, or gone through all that it holds.
    pub is_consumed: bool,
}

#[derive(Clone)]
enum Record {
    One(Entry),
    Both(Origin, Origin),
}

#[derive(Clone, Default)]
pub struct Origins {
    records: Vec<Record>,
    absent: FxHashMap<(Origin, Step), Origin>,
}

impl Origins {
    fn push(&mut self, record: Record) -> Origin {
        self.records.push(record);
        Origin(self.records.len() as u32)
    }

    pub fn add(&mut self, entry: Entry) -> Origin {
        self.push(Record::One(entry))
    }

    /// That of a value which is not there. It has none unless its parent is one entry.
    pub fn absent(&mut self, parent: Origin, step: Step) -> Origin {
        if self.entry(parent).is_none() {
            return Origin::NONE;
        }
        let key = (parent, step);
        self.absent.get(&key).copied().unwrap_or_else(|| {
            let origin = self.add(Entry { parent, step: key.1.clone(), is_read: true, ..Entry::default() });
            self.absent.insert(key, origin);
            origin
        })
    }

    pub fn join(&mut self, a: Trace, b: Trace) -> Trace {
        let origin = match (a.origin, b.origin) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            (a, b) if a == b => a,
            (a, b) => self.push(Record::Both(a, b)),
        };
        Trace { origin, traits: a.traits | b.traits }
    }

    /// `None` for a value that is made of none, or of several.
    pub fn entry(&self, origin: Origin) -> Option<&Entry> {
        match self.records.get((origin.0 as usize).checked_sub(1)?)? {
            Record::One(entry) => Some(entry),
            Record::Both(..) => None,
        }
    }

    pub fn entry_mut(&mut self, origin: Origin) -> Option<&mut Entry> {
        match self.records.get_mut((origin.0 as usize).checked_sub(1)?)? {
            Record::One(entry) => Some(entry),
            Record::Both(..) => None,
        }
    }

    /// The entries that some values are made of, in the order that they were used in.
    pub fn entries(&self, origins: impl IntoIterator<Item = Origin>) -> Vec<(Origin, &Entry)> {
        let (mut pending, mut seen, mut found) = (Vec::from_iter(origins), FxHashSet::default(), Vec::new());
        pending.reverse();
        while let Some(origin) = pending.pop() {
            match (origin.0 as usize).checked_sub(1).and_then(|at| self.records.get(at)) {
                _ if !seen.insert(origin) => {}
                Some(Record::One(entry)) => found.push((origin, entry)),
                Some(Record::Both(a, b)) => pending.extend([*b, *a]),
                None => {}
            }
        }
        found
    }

    pub fn all(&self) -> impl Iterator<Item = (Origin, &Entry)> {
        (1..=self.records.len() as u32).filter_map(|number| Some((Origin(number), self.entry(Origin(number))?)))
    }

    /// The steps from the top of the values. `None` if the value is not one of them.
    pub fn path(&self, origin: Origin) -> Option<Vec<Step>> {
        let (mut steps, mut entry) = (Vec::new(), self.entry(origin)?);
        while entry.step != Step::Top {
            steps.push(entry.step.clone());
            entry = self.entry(entry.parent)?;
        }
        steps.reverse();
        Some(steps)
    }
}
