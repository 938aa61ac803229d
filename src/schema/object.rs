//! One Kubernetes object, and what is unknown about it.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Field, KindDef};
use crate::{diagnostic::object_label, source::FileId, yaml::Node};

/// What it means when a field is not written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Absence {
    /// The object is whole, so the field is absent.
    #[default]
    Final,
    /// A server-side-apply patch: the field is opaque, except inside an atomic list or map.
    Patch,
    /// Something we cannot see may complete the object: absent and empty fields are opaque everywhere.
    Unknown,
}

/// The value is a placeholder or has the wrong type.
pub(super) const OPAQUE: u8 = 1;
/// The collection may have more entries than it shows.
pub(super) const PARTIAL: u8 = 2;
/// The entry belongs to a tool and never reaches the server, or is an unknown field.
pub(super) const HIDDEN: u8 = 4;
pub(super) const OPAQUE_KEY: u8 = 8;
/// The map may have certain further keys, such as one that is misspelt.
pub(super) const INTENDED: u8 = 16;

pub struct Object<'a> {
    pub file: FileId,
    pub root: Node<'a>,
    /// As written, or as a typed list or a Pulumi type implies.
    pub api_version: &'a str,
    pub kind: &'a str,
    /// Its kind, if a bundled version has it.
    pub builtin: Option<&'static KindDef>,
    group: &'a str,
    pub absence: Absence,
    /// False where a tool makes up the name.
    pub needs_name: bool,
    /// kubectl is stricter about the items of a List.
    pub(super) is_list_item: bool,
    /// One for each node, and empty until the first is set, so that a clean object allocates nothing.
    marks: Vec<u8>,
    intended: FxHashSet<(u32, SmolStr)>,
}

impl<'a> Object<'a> {
    pub fn new(file: FileId, root: Node<'a>, api_version: &'a str, kind: &'a str) -> Object<'a> {
        let absence = Absence::Final;
        Object {
            file,
            root,
            api_version,
            kind,
            builtin: KindDef::find(api_version, kind),
            group: api_version.bytes().position(|byte| byte == b'/').map_or("", |slash| &api_version[..slash]),
            absence,
            needs_name: true,
            is_list_item: false,
            marks: Vec::new(),
            intended: FxHashSet::default(),
        }
    }

    pub(super) fn list_item(file: FileId, root: Node<'a>, api_version: &'a str, kind: &'a str) -> Object<'a> {
        Object { is_list_item: true, ..Object::new(file, root, api_version, kind) }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &'a str {
        self.group
    }

    /// The object as a field, to go down from.
    #[inline]
    pub fn field(&self) -> Field<'_> {
        self.field_at(self.root)
    }

    /// The field for a node of this object.
    #[inline]
    pub fn field_at<'s>(&'s self, node: Node<'s>) -> Field<'s> {
        Field::new(self, node)
    }

    /// `Kind/namespace/name`, without the parts that the object lacks.
    pub fn label(&self) -> String {
        let part = |key| self.root.get("metadata")?.get_str(key).filter(|text| !text.is_empty());
        let parts = [Some(self.kind), part("namespace"), part("name").or_else(|| part("generateName"))];
        object_label(parts.into_iter().flatten())
    }

    /// The value is unknown: nothing in it is checked, and no finding rests on it.
    pub fn make_opaque(&mut self, node: Node<'_>) {
        self.mark(node, OPAQUE);
    }

    /// The key of this entry is unknown, so its map may have any key.
    pub fn make_key_opaque(&mut self, node: Node<'_>) {
        self.mark(node, OPAQUE_KEY);
        node.parent().into_iter().for_each(|map| self.make_partial(map));
    }

    /// The map or list may have more entries than it shows.
    pub fn make_partial(&mut self, node: Node<'_>) {
        self.mark(node, PARTIAL);
    }

    /// The entry is no part of the object, like `sops` or `$patch`.
    pub fn hide(&mut self, node: Node<'_>) {
        self.mark(node, HIDDEN);
    }

    /// The map may have this key, as a misspelt entry or a template's condition shows. So it is not reported as missing.
    pub fn intend(&mut self, map: Node<'_>, name: &str) {
        self.mark(map, INTENDED);
        self.intended.insert((map.id(), name.into()));
    }

    pub(super) fn is_intended(&self, map: u32, name: &str) -> bool {
        self.intended.contains(&(map, name.into()))
    }

    fn mark(&mut self, node: Node<'_>, mark: u8) {
        if self.root.ids().contains(&node.id()) {
            self.marks.resize(self.root.ids().len(), 0);
            self.marks[(node.id() - self.root.id()) as usize] |= mark;
        }
    }

    #[inline]
    pub(super) fn marks(&self, id: u32) -> u8 {
        self.marks.get(id.wrapping_sub(self.root.id()) as usize).copied().unwrap_or(0)
    }

    /// Nothing in it is opaque or hidden, as in most objects.
    #[inline]
    pub(super) fn is_all_known(&self) -> bool {
        !self.has_marks() && self.absence != Absence::Unknown
    }

    #[inline]
    pub(super) fn has_marks(&self) -> bool {
        !self.marks.is_empty()
    }
}
