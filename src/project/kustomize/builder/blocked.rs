//! What keeps a step of a build from being taken.

use crate::{diagnostic::Finding, source::Place};

/// Why a step was not taken.
#[derive(Clone, Debug)]
pub enum Blocked {
    Faults(Vec<Finding>),
    Gap(Place, String),
    Hung(Place, String),
}

pub type Attempt<T> = Result<T, Blocked>;

impl From<Finding> for Blocked {
    fn from(finding: Finding) -> Blocked {
        Blocked::Faults(vec![finding])
    }
}

impl From<Box<Finding>> for Blocked {
    fn from(finding: Box<Finding>) -> Blocked {
        Blocked::from(*finding)
    }
}
