//! `namespace`, `namePrefix` and `nameSuffix`.

use crate::project::kustomize::{
    Outcome,
    builder::{Assembly, Attempt},
    fields::{FieldSpec, Type},
    objects::Object,
    spec::Text,
    tree::{Edited, Shape, Value},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Affix {
    Prefix,
    Suffix,
}

pub fn add_affix(assembly: &mut Assembly, affix: Affix, text: &Text, specs: &[FieldSpec]) -> Attempt<()> {
    let is_fit_for_names = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    let extend = |old: &Value| {
        old.expect(Shape::Scalar)?;
        let parts = if affix == Affix::Prefix { [text, old.spelling()] } else { [old.spelling(), text] };
        let new = old.respelled(parts.into_iter().collect::<smol_str::SmolStr>());
        Ok(Some(Value { place: if is_fit_for_names { old.place } else { text.place }, ..new }))
    };
    assembly.edit_each(|object| {
        let first = object.first_id().of.clone();
        if matches!(&*first.kind, "CustomResourceDefinition" | "Namespace")
            || first.kind == "APIService" && first.group == "apiregistration.k8s.io"
        {
            return Ok(());
        }
        for spec in specs.iter().filter(|spec| spec.owner.covers(&first)) {
            if spec.path == "metadata/name" && !text.is_empty() {
                let history = &mut object.history;
                if affix == Affix::Prefix { &mut history.prefixes } else { &mut history.suffixes }
                    .push(text.text.clone());
                object.remember_id();
            }
            object.edit([spec], Some((Shape::Scalar, text.place)), extend)?;
        }
        Ok(())
    })
}

/// The subjects of a role binding that get the namespace.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Subjects {
    #[default]
    NamedDefault,
    ServiceAccounts,
    None,
}

#[derive(Clone, Copy, Default)]
pub struct NamespaceOptions {
    pub keeps_what_is_set: bool,
    pub subjects: Subjects,
}

pub fn set_namespace(
    assembly: &mut Assembly,
    namespace: &Text,
    specs: &[FieldSpec],
    options: NamespaceOptions,
) -> Attempt<()> {
    let mover = Mover::new(namespace, options);
    assembly.edit_each(|object| {
        // A chart gets the namespace as its release's, and decides for itself where to put it.
        if object.history.is_from_chart {
            return Ok(());
        }
        object.remember_id();
        mover.apply(object, specs)
    })?;
    Ok(assembly.refuse_repeats()?)
}

pub(super) struct Mover {
    namespace: Value,
    options: NamespaceOptions,
    own: FieldSpec,
}

impl Mover {
    pub fn new(namespace: &Text, options: NamespaceOptions) -> Mover {
        let own = FieldSpec::new(Type::default(), "metadata/namespace").creating();
        Mover { namespace: namespace.to_value(), options, own }
    }

    pub fn apply(&self, object: &mut Object, specs: &[FieldSpec]) -> Outcome<()> {
        let creation = Some((Shape::Scalar, self.namespace.place));
        if !object.id.is_cluster_scoped {
            object.edit([&self.own], creation, |old| self.set(old))?;
        }
        let is_binding = |of: &Type| matches!(&*of.kind, "RoleBinding" | "ClusterRoleBinding");
        if is_binding(&object.id.of) && self.options.subjects != Subjects::None {
            object.edit([&FieldSpec::new(Type::default(), "subjects")], None, |subjects| {
                subjects.expect(Shape::List)?;
                subjects.with_children(|_, subject| self.subject(subject))
            })?;
        }
        let is_core = object.root.text_of("apiVersion") == "v1";
        let specs = specs.iter().filter(|spec| match &*spec.path {
            "metadata/namespace" => false,
            "metadata/name" => is_core,
            "subjects/namespace" => !is_binding(&spec.owner),
            _ => true,
        });
        object.edit(specs, creation, |old| self.set(old))
    }

    fn set(&self, old: &Value) -> Outcome<Edited> {
        old.expect(Shape::Scalar)?;
        Ok((old.text().is_empty() || !self.options.keeps_what_is_set).then(|| old.replaced_by(self.namespace.clone())))
    }

    fn subject(&self, subject: &Value) -> Outcome<Edited> {
        subject.expect(Shape::Map)?;
        let (key, value) = if self.options.subjects == Subjects::NamedDefault {
            ("name", "default")
        } else {
            ("kind", "ServiceAccount")
        };
        if subject.text_of(key) != value {
            return Ok(None);
        }
        let field = FieldSpec::new(Type::default(), "namespace").creating();
        field.edit(subject, Some((Shape::Scalar, self.namespace.place)), &mut |old| self.set(old))
    }
}
