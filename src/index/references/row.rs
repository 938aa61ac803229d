//! What a row in the table of references can say.

use crate::{diagnostic::Rule, syntax::name::Form};

/// One way in which an object refers to another.
#[derive(Debug)]
pub struct Row {
    pub owner: Owner,
    /// To the struct that holds the name, or to the selector. `[]` takes each item of a list, `a|b` either field.
    pub path: &'static str,
    pub by: By,
    pub target: &'static Target,
    /// The field beside the name that gives another namespace than the owner's.
    pub namespace: Option<&'static str>,
    pub kind: KindField,
    pub part: Option<PartField>,
    /// With none, a target that is not there is taken to be made elsewhere.
    pub if_missing: Option<Complaint>,
    /// What happens if it crosses namespaces without a ReferenceGrant.
    pub if_not_granted: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The spec of any pod or pod template.
    Pods,
    /// A group and its kinds.
    Kinds(&'static str, &'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
pub enum By {
    /// In this field.
    Name(&'static str),
    Selector,
}

/// The objects that a reference can lead to.
#[derive(Debug)]
pub struct Target {
    /// `None` for any.
    pub group: Option<&'static str>,
    pub kinds: &'static [&'static str],
    /// A name of another form has an error already.
    pub form: Form,
    /// It is often deployed apart from what refers to it, so only a near miss shows that it should be here.
    pub is_shared: bool,
}

/// What the `kind` beside a name means.
#[derive(Clone, Copy, Debug)]
pub enum KindField {
    None,
    /// The row counts only if `group` and `kind` are absent or the target's, as in Gateway API.
    Filters,
    /// It picks one of the target's kinds, with this default.
    Picks(&'static str),
}

/// A part of the target that the reference needs, by its path from the struct that holds the name.
#[derive(Clone, Copy, Debug)]
pub enum PartField {
    Port(&'static str),
    /// Unless the struct has `optional: true`.
    Key(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub struct Complaint {
    pub rule: Rule,
    /// Follows "so" in the message.
    pub outcome: &'static str,
    /// The help if the target is in another namespace.
    pub across: &'static str,
}

pub const fn by_name(owner: Owner, path: &'static str, field: &'static str, target: &'static Target) -> Row {
    Row { by: By::Name(field), ..by_selector(owner, path, target) }
}

pub const fn by_selector(owner: Owner, path: &'static str, target: &'static Target) -> Row {
    let (by, kind) = (By::Selector, KindField::None);
    Row { owner, path, by, target, namespace: None, kind, part: None, if_missing: None, if_not_granted: None }
}

impl Row {
    /// Gateway API's references may have a `group`, a `kind` and a `namespace`.
    pub const fn in_gateway_style(self) -> Row {
        Row { namespace: Some("namespace"), kind: KindField::Filters, ..self }
    }

    pub const fn with_kind(self, default: &'static str) -> Row {
        Row { kind: KindField::Picks(default), ..self }
    }

    pub const fn with(self, part: PartField) -> Row {
        Row { part: Some(part), ..self }
    }

    pub const fn if_missing(self, complaint: Complaint) -> Row {
        Row { if_missing: Some(complaint), ..self }
    }

    pub const fn if_not_granted(self, outcome: &'static str) -> Row {
        Row { if_not_granted: Some(outcome), ..self }
    }
}

impl Target {
    pub const fn new(group: &'static str, kinds: &'static [&'static str]) -> Target {
        Target { group: Some(group), kinds, form: Form::Subdomain, is_shared: false }
    }

    pub fn includes(&self, group: &str, kind: &str) -> bool {
        self.kinds.contains(&kind) && self.group.is_none_or(|own| own == group)
    }
}
