//! The memory of a tree, which a thread keeps for its next document while it is still in the processor's cache.

use std::{
    cell::Cell,
    ops::{Deref, DerefMut},
};

use super::tree::Slot;

/// Larger trees are rare, and are given back.
const MOST_KEPT: usize = 1 << 14;

thread_local! {
    static SPARE: Cell<Vec<Slot>> = const { Cell::new(Vec::new()) };
}

#[derive(Debug)]
pub(super) struct Slots(Vec<Slot>);

impl Slots {
    pub fn with_room(slots: usize) -> Slots {
        let mut spare = SPARE.try_with(Cell::take).unwrap_or_default();
        spare.reserve(slots.min(MOST_KEPT));
        Slots(spare)
    }
}

impl Drop for Slots {
    fn drop(&mut self) {
        if self.0.capacity() <= MOST_KEPT {
            self.0.clear();
            let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.0)));
        }
    }
}

impl Deref for Slots {
    type Target = Vec<Slot>;

    #[inline(always)]
    fn deref(&self) -> &Vec<Slot> {
        &self.0
    }
}

impl DerefMut for Slots {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<Slot> {
        &mut self.0
    }
}
