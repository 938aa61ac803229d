//! What a row in the table of references can say.

use super::targets::Target;
use crate::diagnostic::Rule;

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
    pub spelling: Spelling,
    /// The row does not count if one of these stands beside the name.
    pub unless: &'static [&'static str],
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

/// How the field gives the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Plain,
    /// A Service's name, or `name.namespace.svc` and perhaps the cluster's domain.
    Host,
    /// A list of `namespace-name@kubernetescrd`.
    Traefik,
}

/// What the `kind` beside a name means.
#[derive(Clone, Copy, Debug)]
pub enum KindField {
    None,
    /// The row counts only if `group` and `kind` are absent or the target's.
    Default,
    /// The same, but the `kind` has to be written.
    Written,
    /// It picks one of the target's kinds, with this default.
    Picks(&'static str),
}

/// A part of the target that the reference needs, by its path from the struct that holds the name or the selector.
#[derive(Clone, Copy, Debug)]
pub enum PartField {
    Port(&'static str),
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
    Row {
        owner,
        path,
        by: By::Selector,
        target,
        namespace: None,
        kind: KindField::None,
        spelling: Spelling::Plain,
        unless: &[],
        part: None,
        if_missing: None,
        if_not_granted: None,
    }
}

impl Row {
    pub const fn with_namespace(self) -> Row {
        Row { namespace: Some("namespace"), ..self }
    }

    /// The reference leads to the target unless its `kind` says otherwise.
    pub const fn by_default(self) -> Row {
        Row { kind: KindField::Default, ..self }
    }

    pub const fn if_kind_says(self) -> Row {
        Row { kind: KindField::Written, ..self }
    }

    pub const fn spelt(self, spelling: Spelling) -> Row {
        Row { spelling, ..self }
    }

    pub const fn unless(self, unless: &'static [&'static str]) -> Row {
        Row { unless, ..self }
    }

    /// Reports a missing target as a `missing-reference`, which asks for more evidence than the other rules.
    pub const fn or_else(self, outcome: &'static str) -> Row {
        self.if_missing(Complaint { rule: Rule::MissingReference, outcome, across: "put both in one namespace" })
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
