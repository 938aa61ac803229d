//! Values. They borrow from the manifest or from an arena, so they are copied freely and never dropped.

use std::cmp::Ordering;
use std::fmt;
use std::net::IpAddr;

use super::library::Semver;
use crate::syntax::pattern::LazyPattern;
use crate::syntax::quantity::Quantity;
use crate::syntax::uri::Uri;

/// The place in a manifest that a value was read or computed from. Whoever builds the input numbers the places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin(u32);

impl Origin {
    pub const NONE: Self = Self(0);

    pub fn new(place: usize) -> Self {
        u32::try_from((place + 1) * 2).map_or(Self::NONE, Self)
    }

    pub fn place(self) -> Option<usize> {
        (self.0 as usize / 2).checked_sub(1)
    }

    /// The key of this place, which is where something that it lacks is reported.
    pub fn key(self) -> Self {
        if self == Self::NONE { self } else { Self(self.0 | 1) }
    }

    pub fn is_key(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::NONE { other } else { self }
    }
}

/// Why a value cannot be known offline. Where two meet, the later one counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unseen {
    Authorizer,
    User,
    Namespace,
    Assigned,
    Parameters,
    Conversion,
    TimeZone,
    ListMerge,
    Pattern,
    Nesting,
    /// A placeholder, a mistyped field or the rest of a patch. It comes last because it silences the others.
    Placeholder,
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Authorizer => "it asks the cluster's authorizer",
            Self::User => "it depends on who makes the request",
            Self::Namespace => "it depends on a Namespace that is not among the files",
            Self::Assigned => "it reads a value that the cluster assigns",
            Self::Parameters => "it has no binding to give it parameters",
            Self::Conversion => "it reads the object as converted to another API version",
            Self::TimeZone => "it uses a named time zone",
            Self::ListMerge => "it merges two keyed lists",
            Self::Pattern => "one of its patterns is too large",
            Self::Nesting => "its variables are nested too deeply",
            Self::Placeholder => "it reads a placeholder",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ListKind {
    #[default]
    Ordered,
    Set,
    Keyed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    Map,
    /// An object of a CRD's schema: its field names are escaped in expressions.
    Object,
}

#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub data: Data<'a>,
    pub origin: Origin,
}

pub type Entry<'a> = (Value<'a>, Value<'a>);

/// A list with an unknown item, or a map with an unknown key, may hold anything more.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(&'a str),
    Bytes(&'a [u8]),
    List(&'a [Value<'a>], ListKind),
    Map(&'a [Entry<'a>], MapKind),
    Optional(Option<&'a Value<'a>>),
    /// Nanoseconds.
    Duration(i64),
    Timestamp(jiff::Timestamp),
    Type(&'static str),
    Quantity(&'a Quantity),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Url(&'a Uri<'a>),
    Semver(&'a Semver<'a>),
    Format(&'static str),
    /// A string literal that is used as a regular expression.
    Pattern(&'a LazyPattern),
    Unknown(Unseen),
}

/// Why an evaluation gave no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt<'a> {
    NoSuchKey(&'a str),
    /// Never quotes a value, which may be a secret.
    Failed(&'a str),
    Unknown(Unseen),
    Budget,
}

impl Halt<'_> {
    pub const MISMATCH: Self = Self::Failed("a value has the wrong type for what is done with it");
    pub const OVERFLOW: Self = Self::Failed("a number overflows");
}

impl From<Unseen> for Halt<'_> {
    fn from(gap: Unseen) -> Self {
        Self::Unknown(gap)
    }
}

impl fmt::Display for Halt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchKey(key) => write!(f, "it reads `{key}`, which is not set"),
            Self::Failed(why) => f.write_str(why),
            Self::Unknown(gap) => gap.fmt(f),
            Self::Budget => f.write_str("it runs past the cost budget"),
        }
    }
}

impl<'a> From<Data<'a>> for Value<'a> {
    fn from(data: Data<'a>) -> Self {
        data.at(Origin::NONE)
    }
}

impl<'a> Value<'a> {
    /// The value under a string key, whether or not the map may hold more.
    pub fn get(self, key: &str) -> Option<Value<'a>> {
        self.entries().iter().find(|(name, _)| name.as_str() == Some(key)).map(|entry| entry.1)
    }

    pub fn as_str(self) -> Option<&'a str> {
        if let Data::String(text) = self.data { Some(text) } else { None }
    }

    pub fn items(self) -> &'a [Value<'a>] {
        if let Data::List(items, _) = self.data { items } else { &[] }
    }

    pub fn entries(self) -> &'a [Entry<'a>] {
        if let Data::Map(entries, _) = self.data { entries } else { &[] }
    }
}

impl<'a> Data<'a> {
    pub fn at(self, origin: Origin) -> Value<'a> {
        Value { data: self, origin }
    }

    pub fn type_name(self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) | Self::Pattern(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::List(..) => "list",
            Self::Map(..) => "map",
            Self::Optional(_) => "optional_type",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::Type(_) => "type",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Ip(_) => "net.IP",
            Self::Cidr(..) => "net.CIDR",
            Self::Url(_) => "kubernetes.URL",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
            Self::Unknown(_) => "dyn",
        }
    }

    pub fn gap(self) -> Option<Unseen> {
        if let Self::Unknown(gap) = self { Some(gap) } else { None }
    }

    /// Fails if a list or map may hold more than is seen.
    pub fn complete(self) -> Result<Self, Halt<'a>> {
        let gap = match self {
            Self::List(items, _) => items.iter().find_map(|item| item.data.gap()),
            Self::Map(entries, _) => entries.iter().find_map(|(key, _)| key.data.gap()),
            other => other.gap(),
        };
        gap.map_or(Ok(self), |gap| Err(Halt::Unknown(gap)))
    }

    /// Equality as CEL has it: numbers compare across types, and other types simply differ. Each value that is
    /// visited adds one to `work`, and the comparison gives up when that passes any budget.
    pub fn equals(self, other: Self, work: &mut u64) -> Result<bool, Halt<'a>> {
        *work += 1;
        if *work > super::eval::MOST_WORK {
            return Err(Halt::Budget);
        }
        Ok(match (self, other) {
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Unknown(gap), _) | (_, Self::Unknown(gap)) => return Err(Halt::Unknown(gap)),
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => true,
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.data.equals(b.data, work)?,
            (Self::List(a, kind), Self::List(b, _)) => {
                self.complete().and(other.complete())?;
                a.len() == b.len()
                    && if kind == ListKind::Ordered {
                        every(a.iter().zip(b), |(a, b)| a.data.equals(b.data, work))?
                    } else {
                        every(b, |item| contains(a, item.data, work))?
                    }
            }
            (Self::Map(a, _), Self::Map(b, _)) => {
                self.complete().and(other.complete())?;
                a.len() == b.len()
                    && every(a, |(key, value)| match find(b, key.data)? {
                        Some(found) => value.data.equals(found.data, work),
                        None => Ok(false),
                    })?
            }
            (Self::Type(a), Self::Type(b)) | (Self::Format(a), Self::Format(b)) => a == b,
            (Self::Ip(a), Self::Ip(b)) => a == b,
            (Self::Cidr(a, a_bits), Self::Cidr(b, b_bits)) => (a, a_bits) == (b, b_bits),
            (Self::Url(a), Self::Url(b)) => a == b,
            (Self::Quantity(a), Self::Quantity(b)) => a == b,
            (Self::Semver(a), Self::Semver(b)) => a.precedence(b).is_eq(),
            _ => self.compare(other) == Ok(Ordering::Equal),
        })
    }

    pub fn compare(self, other: Self) -> Result<Ordering, Halt<'a>> {
        let real = |a: f64, b: f64| a.partial_cmp(&b).ok_or(Halt::Failed("NaN cannot be ordered"));
        Ok(match (self, other) {
            (Self::Int(a), Self::Int(b)) | (Self::Duration(a), Self::Duration(b)) => a.cmp(&b),
            (Self::Uint(a), Self::Uint(b)) => a.cmp(&b),
            (Self::Int(a), Self::Uint(b)) => i128::from(a).cmp(&b.into()),
            (Self::Uint(a), Self::Int(b)) => i128::from(a).cmp(&b.into()),
            (Self::Double(a), Self::Double(b)) => real(a, b)?,
            (Self::Double(a), Self::Int(b)) => real(a, b as f64)?,
            (Self::Double(a), Self::Uint(b)) => real(a, b as f64)?,
            (Self::Int(a), Self::Double(b)) => real(a as f64, b)?,
            (Self::Uint(a), Self::Double(b)) => real(a as f64, b)?,
            (Self::Bool(a), Self::Bool(b)) => a.cmp(&b),
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Bytes(a), Self::Bytes(b)) => a.cmp(b),
            (Self::Timestamp(a), Self::Timestamp(b)) => a.cmp(&b),
            (Self::Unknown(gap), _) | (_, Self::Unknown(gap)) => return Err(Halt::Unknown(gap)),
            _ => return Err(Halt::MISMATCH),
        })
    }
}

/// Whether the test holds for every item. One certain "no" outweighs any that are unknown.
pub fn every<'a, T>(
    items: impl IntoIterator<Item = T>,
    mut test: impl FnMut(T) -> Result<bool, Halt<'a>>,
) -> Result<bool, Halt<'a>> {
    let mut answer = Ok(true);
    for item in items {
        match test(item) {
            Ok(true) => {}
            settled @ (Ok(false) | Err(Halt::Budget)) => return settled,
            Err(halt) => answer = Err(halt),
        }
    }
    answer
}

pub fn contains<'a>(items: &[Value<'a>], wanted: Data<'a>, work: &mut u64) -> Result<bool, Halt<'a>> {
    every(items, |item| item.data.equals(wanted, work).map(|equal| !equal)).map(|absent| !absent)
}

pub fn find<'a>(entries: &[Entry<'a>], wanted: Data<'a>) -> Result<Option<Value<'a>>, Halt<'a>> {
    let mut missing = Ok(None);
    for (key, value) in entries {
        let same = match (key.data, wanted) {
            (Data::String(a), Data::String(b)) => a == b,
            (Data::Unknown(gap), _) => {
                missing = Err(Halt::Unknown(gap));
                false
            }
            (key, _) => key.compare(wanted) == Ok(Ordering::Equal),
        };
        if same {
            return Ok(Some(*value));
        }
    }
    missing
}
