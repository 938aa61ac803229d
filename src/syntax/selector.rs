//! What one term of a label selector asks.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

impl Operator {
    pub const NAMES: &[&str] = &["In", "NotIn", "Exists", "DoesNotExist"];

    pub fn parse(text: &str) -> Option<Operator> {
        let index = Self::NAMES.iter().position(|name| *name == text)?;
        Some([Self::In, Self::NotIn, Self::Exists, Self::DoesNotExist][index])
    }

    pub fn takes_values(self) -> bool {
        matches!(self, Self::In | Self::NotIn)
    }

    /// Whether the term holds, given if the label is there and if its value is among the term's.
    pub fn holds(self, has_label: bool, is_listed: bool) -> bool {
        match self {
            Self::In => has_label && is_listed,
            Self::NotIn => !(has_label && is_listed),
            Self::Exists => has_label,
            Self::DoesNotExist => !has_label,
        }
    }
}
