//! Disruption budgets.

use super::{Identity, Placed, Selector};
use crate::schema::Field;

#[derive(Clone, Debug)]
pub struct Budget {
    pub id: Identity,
    pub selector: Selector,
    /// Whether the amount is `minAvailable`, and not `maxUnavailable`.
    pub is_minimum: bool,
    pub amount: Placed<Amount>,
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Pods(u32),
    Percent(u8),
}

impl Budget {
    /// `None` if it selects no pod, or has not just one valid amount.
    pub(super) fn read(root: Field<'_>, id: &Identity) -> Option<Budget> {
        let spec = root.get("spec");
        let (least, most, selector) = (spec.get("minAvailable"), spec.get("maxUnavailable"), spec.get("selector"));
        let (field, other) = if least.is_absent() { (most, least) } else { (least, most) };
        let percent = || field.text()?.strip_suffix('%')?.parse().ok().filter(|it| *it <= 100).map(Amount::Percent);
        let value = field.int().and_then(|pods| pods.try_into().ok()).map(Amount::Pods).or_else(percent)?;
        (other.is_absent() && selector.is_present()).then(|| Budget {
            id: id.clone(),
            selector: Selector::of(selector),
            is_minimum: !least.is_absent(),
            amount: Placed { value, place: field.place() },
        })
    }

    pub fn field(&self) -> &'static str {
        if self.is_minimum { "minAvailable" } else { "maxUnavailable" }
    }
}
