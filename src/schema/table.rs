//! The built-in types of every bundled version, as static data that needs no start-up work.

use crate::{
    version::Version,
    yaml::{Node, key_hash},
};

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
    #[inline(never)]
    pub fn field(self, name: &str, version: Version) -> Option<&'static FieldDef> {
        self.field_in_any_version(name).find(|field| field.versions.has(version))
    }

    /// The field that an entry of a map is, as it is in `version`.
    #[inline(always)]
    pub fn field_of(self, entry: Node<'_>, version: Version) -> Option<&'static FieldDef> {
        let likely = LIKELY_FIELDS[self.index()][usize::from(entry.key_hash()) % HASH_GROUPS];
        match self.definition().fields.get(usize::from(likely)) {
            Some(field) if entry.has_key(field.name) && field.versions.has(version) => Some(field),
            _ => self.field(entry.key(), version),
        }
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

const HASH_GROUPS: usize = 128;

/// For each type and hash of a name, the position of the field to try first.
static LIKELY_FIELDS: [[u8; HASH_GROUPS]; TYPE_COUNT] = {
    let (mut table, mut index) = ([[0; HASH_GROUPS]; TYPE_COUNT], 0);
    while index < TYPE_COUNT {
        // The shorter of two names tends to be the more common, so it is written last.
        let (fields, mut at) = (TYPES[index].fields, TYPES[index].fields.len());
        while at > 0 {
            at -= 1;
            table[index][key_hash(fields[at].name.as_bytes()) as usize % HASH_GROUPS] = at as u8;
        }
        index += 1;
    }
    table
};

/// For each hash of a name, the position of the first kind that has it.
static FIRST_KINDS: [u16; 256] = {
    let (mut table, mut at) = ([KINDS.len() as u16; 256], KINDS.len());
    while at > 0 {
        at -= 1;
        table[key_hash(KINDS[at].kind.as_bytes()) as usize] = at as u16;
    }
    table
};

impl KindDef {
    pub fn all() -> &'static [KindDef] {
        KINDS
    }

    /// The kind under each API version that it has had.
    pub fn named(kind: &str) -> &'static [KindDef] {
        let rest = &KINDS[usize::from(FIRST_KINDS[usize::from(key_hash(kind.as_bytes()))])..];
        let Some(first) = rest.iter().position(|candidate| candidate.kind == kind) else { return &[] };
        let rest = &rest[first..];
        &rest[..rest.iter().take_while(|candidate| candidate.kind == kind).count()]
    }

    /// In any bundled version.
    pub fn find(api_version: &str, kind: &str) -> Option<&'static KindDef> {
        let rest = &KINDS[usize::from(FIRST_KINDS[usize::from(key_hash(kind.as_bytes()))])..];
        rest.iter().find(|candidate| candidate.api_version == api_version && candidate.kind == kind)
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
