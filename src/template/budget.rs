//! Bounds on what one render may do, so that no template runs or grows without end.

use std::time::Instant;

use super::fault::{Cause, Fault, Outcome};

const STEPS: usize = 20_000_000;
const BYTES_IN_A_STEP: usize = 16;
const TEXT_BYTES: usize = 64 << 20;
const DEPTH: usize = 200;
const STEPS_BETWEEN_LOOKS_AT_THE_CLOCK: usize = 1 << 16;

pub struct Budget {
    spent: usize,
    next_look: usize,
    deadline: Option<Instant>,
}

impl Budget {
    pub fn new(deadline: Option<Instant>) -> Budget {
        Budget { spent: 0, next_look: 0, deadline }
    }

    pub fn spent(&self) -> usize {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent < self.next_look { Ok(()) } else { self.look() }
    }

    #[cold]
    fn look(&mut self) -> Outcome<()> {
        if self.spent > STEPS {
            return Err(Fault::new(Cause::Limit, "rendering takes more than 20,000,000 steps"));
        } else if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Fault::new(Cause::Timeout, "rendering took longer than `render-timeout`"));
        }
        self.next_look = self.spent + STEPS_BETWEEN_LOOKS_AT_THE_CLOCK;
        Ok(())
    }

    /// Call it before a text of this length is made.
    pub fn spend_bytes(&mut self, length: usize) -> Outcome<()> {
        Budget::admit(length)?;
        self.spend(length / BYTES_IN_A_STEP)
    }

    pub fn admit(length: usize) -> Outcome<()> {
        if length > TEXT_BYTES {
            Err(Fault::new(Cause::Limit, "this makes a text of more than 64 MiB"))
        } else {
            Ok(())
        }
    }

    /// One step into a value or a template, either of which may hold itself.
    pub fn descend(&mut self, depth: usize) -> Outcome<()> {
        if depth > DEPTH {
            return Err(Fault::new(Cause::Limit, "this is nested more than 200 levels deep"));
        }
        self.spend(1)
    }
}
