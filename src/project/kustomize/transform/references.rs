//! Makes the fields that name another object follow its new name and namespace.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::{
    diagnostic::Quoted,
    project::kustomize::{
        Outcome,
        builder::Assembly,
        fault,
        fields::{FieldSpec, Type},
        objects::{Id, Object},
        tree::{Edited, Shape, Tag, Value},
    },
};

pub fn follow_renames(assembly: &mut Assembly) {
    let objects = &assembly.objects;
    let mut by_old_name: FxHashMap<&str, Vec<&Object>> = FxHashMap::default();
    for object in objects {
        for id in &object.history.ids {
            let namesakes = by_old_name.entry(&id.name).or_default();
            if !namesakes.last().is_some_and(|last| std::ptr::eq(*last, object)) {
                namesakes.push(object);
            }
        }
    }
    let mut by_first_namespace: FxHashMap<&str, FxHashMap<(&str, &str), &Object>> = FxHashMap::default();
    for object in objects {
        let sample = (object.id.effective_namespace(), &*object.id.namespace);
        by_first_namespace.entry(object.first_id().effective_namespace()).or_default().insert(sample, object);
    }
    let mut fields_by_type: FxHashMap<&Type, Vec<(&Type, &FieldSpec)>> = FxHashMap::default();
    let mut roots = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let of = &object.first_id().of;
        let fields = fields_by_type.entry(of).or_insert_with(|| {
            let all =
                assembly.config.references.iter().flat_map(|(to, specs)| specs.iter().map(move |spec| (to, spec)));
            all.filter(|(_, spec)| spec.owner.covers(of)).collect()
        });
        let referrer = Referrer::new(object, &by_old_name, &by_first_namespace);
        let mut root: Edited = None;
        for (target, spec) in fields.iter() {
            match spec.edit(root.as_ref().unwrap_or(&object.root), None, &mut |old| referrer.field(old, target, spec)) {
                Ok(new) => root = new.or(root),
                Err(fault) => assembly.notes.findings.push(*fault),
            }
        }
        roots.extend(root.map(|root| (index, root)));
    }
    for (index, root) in roots {
        assembly.objects[index].root = root;
        assembly.objects[index].refresh(&assembly.types);
    }
}

struct Referrer<'a> {
    object: &'a Object,
    /// The namespaces of the ServiceAccounts that a RoleBinding names.
    reaches: FxHashSet<&'a str>,
    by_old_name: &'a FxHashMap<&'a str, Vec<&'a Object>>,
    /// For each namespace that objects began in, one of them for each namespace that they are in now.
    by_first_namespace: &'a FxHashMap<&'a str, FxHashMap<(&'a str, &'a str), &'a Object>>,
}

impl<'a> Referrer<'a> {
    fn new(
        object: &'a Object,
        by_old_name: &'a FxHashMap<&'a str, Vec<&'a Object>>,
        by_first_namespace: &'a FxHashMap<&'a str, FxHashMap<(&'a str, &'a str), &'a Object>>,
    ) -> Referrer<'a> {
        let subjects = object.root.get("subjects").filter(|_| object.id.of.kind == "RoleBinding");
        let accounts = subjects.into_iter().flat_map(Value::items).filter(|it| it.text_of("kind") == "ServiceAccount");
        let reaches = accounts.filter_map(|it| it.get("namespace")).map(Value::text).collect();
        Referrer { object, reaches, by_old_name, by_first_namespace }
    }

    fn is_beside(&self, other: &Id) -> bool {
        let own = &self.object.id;
        own.is_cluster_scoped || other.is_cluster_scoped || own.effective_namespace() == other.effective_namespace()
    }

    fn can_see(&self, other: &Id) -> bool {
        self.is_beside(other) || self.reaches.contains(&*other.namespace)
    }

    fn field(&self, old: &Value, target: &Type, spec: &FieldSpec) -> Outcome<Edited> {
        match old.shape() {
            Shape::List => old.with_children(|_, item| self.reference(item, target, spec)),
            _ => self.reference(old, target, spec),
        }
    }

    /// A name, or a map with a name and perhaps a namespace.
    fn reference(&self, old: &Value, target: &Type, spec: &FieldSpec) -> Outcome<Edited> {
        if old.shape() != Shape::Map {
            old.expect(Shape::Scalar)?;
            let found = self.referent(old, None, target, spec)?.filter(|found| found.name != old.text());
            return Ok(found.map(|found| old.respelled(found.name.clone())));
        }
        let name = old.get("name").ok_or_else(|| fault(old.place, "Kustomize needs a `name` in this reference"))?;
        let Some(found) = self.referent(name, Some(old), target, spec)? else { return Ok(None) };
        let mut new = old.clone();
        new.set("name", name.place, name.respelled(found.name.clone()));
        if !found.namespace.is_empty() {
            let place = old.get("namespace").unwrap_or(name).place;
            new.set("namespace", place, Value::scalar(found.namespace.clone(), Tag::Str, place));
        }
        Ok(Some(new))
    }

    fn referent(&self, name: &Value, map: Option<&Value>, target: &Type, spec: &FieldSpec) -> Outcome<Option<&'a Id>> {
        let Some(namesakes) = self.by_old_name.get(name.text()) else { return Ok(None) };
        let was =
            |object: &Object, of: &Type| object.history.ids.iter().any(|id| of.covers_as(&object.id.of, &id.of.kind));
        let role = self.object.root.get("roleRef").filter(|_| spec.path.ends_with("roleRef/name")).and_then(|role| {
            let (group, kind) = (role.get("apiGroup")?.spelling().into(), role.get("kind")?.spelling().into());
            Some(Type { group, kind, ..Type::default() })
        });
        let namespace = map.and_then(|map| map.get("namespace")).map(Value::spelling);
        let began_there = namespace.and_then(|namespace| self.by_first_namespace.get(namespace));
        let is_first_namespace = began_there.is_some_and(|all| all.values().any(|object| self.can_see(&object.id)));
        let is_candidate = |other: &&Object| {
            let id = if is_first_namespace { other.first_id() } else { &other.id };
            self.can_see(&other.id)
                && (self.is_beside(&other.id) || other.id.of.kind == "ServiceAccount")
                && namespace.is_none_or(|namespace| id.effective_namespace() == namespace)
                && was(other, target)
                && role.as_ref().is_none_or(|role| was(other, role))
        };
        let mut candidates: Vec<&Object> = namesakes.iter().copied().filter(is_candidate).collect();
        // Of several, those count that have been through the same overlays as the referrer.
        let own = &self.object.history;
        for agree in [end_alike_or_lack, end_alike] {
            if candidates.len() > 1 {
                candidates.retain(|it| {
                    agree(&it.history.prefixes, &own.prefixes) && agree(&it.history.suffixes, &own.suffixes)
                });
            }
        }
        let Some(first) = candidates.first() else { return Ok(None) };
        let differs = |id: &Id| id.name != first.id.name || map.is_some() && id.namespace != first.id.namespace;
        match candidates.iter().find(|other| differs(&other.id)) {
            None => Ok(Some(&first.id)),
            Some(other) => {
                let message = format!(
                    "{} may mean {} or {}, and Kustomize cannot choose",
                    Quoted(name.text()),
                    first.id,
                    other.id
                );
                Err(fault(name.place, message).with_help("write the name that the one you mean has in the end").into())
            }
        }
    }
}

fn end_alike(a: &[SmolStr], b: &[SmolStr]) -> bool {
    a.is_empty() == b.is_empty() && end_alike_or_lack(a, b)
}

fn end_alike_or_lack(a: &[SmolStr], b: &[SmolStr]) -> bool {
    a.iter().rev().zip(b.iter().rev()).all(|(a, b)| a == b)
}
