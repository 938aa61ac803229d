//! Static types, for expressions and for the signatures of functions.

use std::fmt;

use bumpalo::Bump;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type<'t> {
    /// Known only at run time.
    Dyn,
    /// Not yet settled, as the items of `[]` are.
    Free,
    /// A type parameter of a signature.
    Parameter(usize),
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    /// A type with no parts that an expression can see, such as `duration` or `IP`.
    Named(&'static str),
    List(&'t Type<'t>),
    Map(&'t Type<'t>, &'t Type<'t>),
    Optional(&'t Type<'t>),
    Object(&'t [(&'t str, Type<'t>)]),
}

pub const DURATION: Type<'static> = Type::Named("duration");
pub const TIMESTAMP: Type<'static> = Type::Named("timestamp");
pub const TYPE: Type<'static> = Type::Named("type");
pub const AUTHORIZER: Type<'static> = Type::Named("authorizer");

impl<'t> Type<'t> {
    /// The type that covers both, or `None` if a value cannot be both.
    pub(super) fn join(self, other: Self, arena: &'t Bump) -> Option<Self> {
        let inner = |a: &Self, b: &Self| a.join(*b, arena).map(|joined| &*arena.alloc(joined));
        Some(match (self, other) {
            (Self::Free, known) | (known, Self::Free) => known,
            (Self::Dyn, _) | (_, Self::Dyn) => Self::Dyn,
            (Self::List(a), Self::List(b)) => Self::List(inner(a, b)?),
            (Self::Optional(a), Self::Optional(b)) => Self::Optional(inner(a, b)?),
            (Self::Map(a_key, a), Self::Map(b_key, b)) => Self::Map(inner(a_key, b_key)?, inner(a, b)?),
            (Self::Object(_), Self::Object(_)) => self,
            (Self::Null, nullable) | (nullable, Self::Null) if nullable.may_be_null() => nullable,
            _ if self == other => self,
            _ => return None,
        })
    }

    fn may_be_null(self) -> bool {
        matches!(self, Self::Object(_) | Self::Named(_) | Self::Optional(_))
    }

    /// Whether the two may stand in one list literal, where even `dyn` mixes with nothing else.
    pub(super) fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Free, _) | (_, Self::Free) | (Self::Object(_), Self::Object(_)) => true,
            (Self::List(a), Self::List(b)) | (Self::Optional(a), Self::Optional(b)) => a.is_same(*b),
            (Self::Map(a_key, a), Self::Map(b_key, b)) => a_key.is_same(*b_key) && a.is_same(*b),
            _ => self == other,
        }
    }

    /// Whether an argument fits this part of a signature. Settles the signature's parameters on the way.
    pub(super) fn accepts(self, given: Self, parameters: &mut [Self; 2], arena: &'t Bump) -> bool {
        match (self, given) {
            (Self::Parameter(slot), _) => {
                parameters[slot].join(given, arena).map(|joined| parameters[slot] = joined).is_some()
            }
            (Self::List(wanted), Self::List(given)) | (Self::Optional(wanted), Self::Optional(given)) => {
                wanted.accepts(*given, parameters, arena)
            }
            (Self::Map(wanted_key, wanted), Self::Map(key, given)) => {
                wanted_key.accepts(*key, parameters, arena) && wanted.accepts(*given, parameters, arena)
            }
            _ => self.join(given, arena).is_some(),
        }
    }

    /// This type with its parameters filled in, and with `free` for whatever is not settled.
    pub(super) fn settle(self, parameters: &[Self; 2], free: Self, arena: &'t Bump) -> Self {
        let inner = |part: &Self| &*arena.alloc(part.settle(parameters, free, arena));
        match self {
            Self::Free => free,
            Self::Parameter(slot) => parameters[slot],
            Self::List(item) => Self::List(inner(item)),
            Self::Optional(value) => Self::Optional(inner(value)),
            Self::Map(key, value) => Self::Map(inner(key), inner(value)),
            _ => self,
        }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::List(item) => return write!(f, "list({item})"),
            Self::Map(key, value) => return write!(f, "map({key}, {value})"),
            Self::Optional(value) => return write!(f, "optional({value})"),
            Self::Dyn | Self::Free | Self::Parameter(_) => "dyn",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Uint => "uint",
            Self::Double => "double",
            Self::String => "string",
            Self::Bytes => "bytes",
            Self::Named(name) => name,
            Self::Object(_) => "object",
        })
    }
}
