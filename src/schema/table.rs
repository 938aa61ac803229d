//! The built-in types of every bundled version, as static data that needs no start-up work.

use crate::version::Version;

/// A set of bundled versions: bit 0 is the oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Versions(u32);

impl Versions {
    #[inline]
    pub fn has(self, version: Version) -> bool {
        self.0 >> (version.0 - Version::OLDEST.0) & 1 != 0
    }

    pub fn first(self) -> Version {
        Version(Version::OLDEST.0 + self.0.trailing_zeros() as u8)
    }

    pub fn last(self) -> Version {
        Version(Version::OLDEST.0 + self.0.ilog2() as u8)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Str,
    Bool,
    Int32,
    Int64,
    Number,
    /// Base64.
    Bytes,
    Time,
    MicroTime,
    Quantity,
    IntOrStr,
    Any,
    Struct(TypeId),
    List(&'static Shape),
    Map(&'static Shape),
    /// The first shape for a map, else the second. The server lets unknown fields through in either.
    Either(&'static Shape, &'static Shape),
}

#[derive(Debug)]
pub struct FieldDef {
    pub name: &'static str,
    pub shape: Shape,
    pub versions: Versions,
    /// A server-side apply replaces the value whole.
    pub is_atomic: bool,
}

#[derive(Debug)]
pub struct TypeDef {
    /// Such as `core.PodSpec`. Each API version of a group has a type of its own under the same name.
    pub name: &'static str,
    /// Ordered by the length of the name, then by the name.
    pub fields: &'static [FieldDef],
}

#[derive(Debug)]
pub struct KindDef {
    pub kind: &'static str,
    pub api_version: &'static str,
    pub type_id: TypeId,
    pub versions: Versions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeId(u16);

impl TypeId {
    pub const COUNT: usize = TYPE_COUNT;

    /// The types of this name, oldest API version first.
    pub fn named(name: &str) -> impl Iterator<Item = TypeId> {
        let first = TYPES.partition_point(|candidate| candidate.name < name);
        (first..TYPES.len()).take_while(move |&index| TYPES[index].name == name).map(|index| TypeId(index as u16))
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub fn definition(self) -> &'static TypeDef {
        &TYPES[self.index()]
    }

    /// The field as it is in `version`.
    #[inline]
    pub fn field(self, name: &str, version: Version) -> Option<&'static FieldDef> {
        self.field_in_any_version(name).find(|field| field.versions.has(version))
    }

    /// More than one if the field's type changed.
    #[inline]
    pub fn field_in_any_version(self, name: &str) -> impl Iterator<Item = &'static FieldDef> {
        let fields = self.definition().fields;
        let first = fields.partition_point(|field| field.name.len() < name.len());
        let same_length = fields[first..].iter().take_while(move |field| field.name.len() == name.len());
        same_length.filter(move |field| field.name.bytes().next() == name.bytes().next() && field.name == name)
    }

    pub fn fields(self, version: Version) -> impl Iterator<Item = &'static FieldDef> {
        self.definition().fields.iter().filter(move |field| field.versions.has(version))
    }
}

impl KindDef {
    pub fn all() -> &'static [KindDef] {
        KINDS
    }

    /// The kind under each API version that it has had.
    pub fn named(kind: &str) -> &'static [KindDef] {
        let initial = kind.bytes().next();
        let from_initial = &KINDS[KINDS.partition_point(|candidate| candidate.kind.bytes().next() < initial)..];
        let mut same_initial = from_initial.iter().take_while(|candidate| candidate.kind.bytes().next() == initial);
        let Some(first) = same_initial.position(|candidate| candidate.kind == kind) else { return &[] };
        let rest = &from_initial[first..];
        &rest[..rest.iter().take_while(|candidate| candidate.kind == kind).count()]
    }

    /// In any bundled version.
    pub fn find(api_version: &str, kind: &str) -> Option<&'static KindDef> {
        Self::named(kind).iter().find(|candidate| candidate.api_version == api_version)
    }
}

const fn field(name: &'static str, shape: Shape, versions: u32, is_atomic: bool) -> FieldDef {
    FieldDef { name, shape, versions: Versions(versions), is_atomic }
}

const fn kind(kind: &'static str, api_version: &'static str, type_id: u16, versions: u32) -> KindDef {
    KindDef { kind, api_version, type_id: TypeId(type_id), versions: Versions(versions) }
}

const fn of(type_id: u16) -> Shape {
    Shape::Struct(TypeId(type_id))
}

use Shape::*;
include!("table.generated");
